"""Blackjack: the dealer's cards above the player's."""

from typing import NamedTuple

from rlplay.scenes.shapes import (
    Box,
    Circle,
    Label,
    Moment,
    Phrase,
    Point,
    Polygon,
    Role,
    Scene,
    Shape,
    headline,
    placed,
)
from rlplay.worlds.gym.blackjack import CARDS, COUNT, DEALER, PLACES, PLAYER, SUM, Blackjack

_RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")


class Card(NamedTuple):
    rank: str  # empty if it lies face down
    suit: str = ""

    @property
    def red(self) -> bool:
        return self.suit in ("♥", "♦")


class Hand(NamedTuple):
    owner: str
    cards: list[Card]
    total: Phrase


def _cards(moment: Moment, hand: int) -> list[Card]:
    count = int(moment.observation[hand + COUNT])
    ranks = moment.observation[hand + CARDS :][: min(count, PLACES)].astype(int).tolist()
    # The game has no suits. These are for show, and stay the same as the hand grows.
    cards = [Card(_RANKS[rank - 1], "♠♥♣♦"[(rank + place + hand) % 4]) for place, rank in enumerate(ranks)]
    if count > PLACES:
        cards.insert(-1, Card("…"))
    return cards


def _total(moment: Moment, hand: int, soft: bool) -> Phrase:
    total = int(moment.observation[hand + SUM])
    if total > 21:
        return Phrase(f"{total} bust", "bad")
    if total == 21 and moment.observation[hand + COUNT] == 2:
        return Phrase("21 natural", "good")
    return Phrase(f"soft {total}" if soft else str(total))


def hands(world: Blackjack, moment: Moment) -> tuple[Hand, Hand]:
    dealer = Hand("dealer", _cards(moment, DEALER), _total(moment, DEALER, soft=False))
    if len(dealer.cards) == 1:
        dealer = Hand("dealer", [*dealer.cards, Card("")], Phrase(f"shows {dealer.cards[0].rank}"))
    soft = bool(world.coordinates[moment.state, 2])
    return dealer, Hand("player", _cards(moment, PLAYER), _total(moment, PLAYER, soft))


def _outcome(moment: Moment) -> Phrase | None:
    over = moment.observation[DEALER + COUNT] > 1 or moment.observation[PLAYER + SUM] > 21
    if not over or moment.reward is None:
        return None
    if moment.reward == 0:
        return Phrase("a draw")
    return Phrase("won", "good") if moment.reward > 0 else Phrase("lost", "bad")


def _suit(suit: str, middle: Point, ink: Role) -> list[Shape]:
    """As shapes, since not every font has them."""
    stem = [(0, 0), (0.09, -0.28), (-0.09, -0.28)]
    lobes, outlines = {
        "♦": ([], [[(0, 0.28), (0.21, 0), (0, -0.28), (-0.21, 0)]]),
        "♥": ([(-0.115, 0.12), (0.115, 0.12)], [[(-0.215, 0.04), (0, 0.12), (0.215, 0.04), (0, -0.26)]]),
        "♠": (
            [(-0.115, -0.05), (0.115, -0.05)],
            [[(-0.21, 0.035), (0, -0.05), (0.21, 0.035), (0, 0.28)], stem],
        ),
        "♣": ([(-0.13, -0.04), (0.13, -0.04), (0, 0.15)], [[(0, 0.1), (0.1, -0.04), (-0.1, -0.04)], stem]),
    }.get(suit, ([], []))
    circles = [Circle(centre, 0.127, ink) for centre in placed(lobes, middle)]
    return [*circles, *(Polygon(placed(outline, middle), ink) for outline in outlines)]


def blackjack_scene(world: Blackjack, moment: Moment) -> Scene:
    shapes: list[Shape] = []
    for hand, bottom in zip(hands(world, moment), (2.3, 0.2), strict=True):
        shapes.append(Label((0, bottom + 1.65), f"{hand.owner} {hand.total.text}", hand.total.colour, 0.25))
        pitch = min(1.1, 5.6 / max(len(hand.cards), 1))
        for place, card in enumerate(hand.cards):
            left = (place - (len(hand.cards) - 1) / 2) * pitch - 0.5
            ink: Role = "bad" if card.red else "text"
            shapes += [
                Box(left, bottom, left + 1, bottom + 1.4, "muted"),
                Box(
                    left + 0.03, bottom + 0.03, left + 0.97, bottom + 1.37, "panel" if card.rank else "action"
                ),
                Label((left + 0.28, bottom + 1.12), card.rank, ink, 0.33),
                *_suit(card.suit, (left + 0.5, bottom + 0.55), ink),
            ]
    return Scene(Box(-3.2, 0, 3.2, 4.3, "background"), shapes, headline(world, moment, _outcome(moment)), [])
