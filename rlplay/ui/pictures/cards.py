"""Blackjack's hands, as cards of the largest size that fits."""

from collections.abc import Sequence

from rlplay.scenes.blackjack import Card, Hand
from rlplay.ui.canvas import Canvas, Span

_SIZES = ((11, 7), (7, 5), (6, 4), (5, 3))  # width and height
_PAPER, _BLACK, _RED = "#f4f1e8", "#1b2030", "#c62f3a"  # cards look the same in any light


def draw_hands(canvas: Canvas, hands: Sequence[Hand]) -> None:
    width, height = next(
        ((w, h) for w, h in _SIZES if 2 * (h + 1) <= canvas.height and 4 * w <= canvas.width), (4, 1)
    )
    gap = min(canvas.height - 2 * (height + 1), 1 + (height == 7))
    y = (canvas.height - 2 * (height + 1) - gap) // 2
    for hand in hands:
        total = Span(hand.total.text, getattr(canvas.palette, hand.total.colour), bold=True)
        canvas.centred(y, [Span(f"{hand.owner} ", canvas.palette.muted), total])
        # A long hand is fanned, and then loses its first cards, since the latest matter most.
        cards = hand.cards[-max((canvas.width - width) // 3 + 1, 1) :]
        if len(cards) < len(hand.cards):
            cards[0] = Card("…")
        pitch = min(width + 1, (canvas.width - width) // max(len(cards) - 1, 1))
        left = (canvas.width - width - pitch * (len(cards) - 1)) // 2
        for place, card in enumerate(cards):
            _draw_card(canvas, left + place * pitch, y + 1, width, height, card)
        y += height + 1 + gap


def _draw_card(canvas: Canvas, x: int, y: int, width: int, height: int, card: Card) -> None:
    ink = _RED if card.red else _BLACK
    if height == 1:
        face = f"{card.rank}{card.suit}".center(3) if card.rank else "▒▒▒"
        canvas.text(x, y, face, ink if card.rank else canvas.palette.action, True, _PAPER)
        return
    edge = "#9aa0b0"
    canvas.text(x, y, f"╭{'─' * (width - 2)}╮", edge, background=_PAPER)
    for row in range(y + 1, y + height - 1):
        canvas.text(x, row, f"│{' ' * (width - 2)}│", edge, background=_PAPER)
    canvas.text(x, y + height - 1, f"╰{'─' * (width - 2)}╯", edge, background=_PAPER)
    if not card.rank:
        canvas.fill(x + 1, y + 1, width - 2, height - 2, _PAPER, "▒", "#1f5fd0")
        return
    canvas.text(x + 1, y + 1, card.rank, ink, bold=True)
    if height < 5:
        canvas.text(x + width - 2, y + height - 2, card.suit, ink)
    else:
        canvas.text(x + width // 2, y + height // 2, card.suit, ink)
        canvas.text(x + width - 1 - len(card.rank), y + height - 2, card.rank, ink, bold=True)
