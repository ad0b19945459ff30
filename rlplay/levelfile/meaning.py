"""What a level's symbols mean, and the family that supplies the rules its author left out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from rlplay.levelfile.level import GridLevel, Rules, TileRule, Tiles
from rlplay.worlds.grid import TileKind

USUAL: dict[str, TileKind] = {
    "": "floor",
    ".": "floor",
    "_": "floor",
    "#": "wall",
    "S": "start",
    "G": "goal",
    "H": "hole",
    "C": "cliff",
}
CLIFF_REWARD = -100.0

_MINUS_SIGNS = str.maketrans("−–—,", "---.")
_NUMBER = re.compile(
    r"[-+]?(\d++(\.\d*+)?|\.\d++)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.ASCII | re.IGNORECASE
)


@dataclass(frozen=True)
class Family:
    name: str
    gamma: float
    step_reward: float
    slip: float
    goal_reward: float | None  # None: an ordinary step on entry, and nothing on exit
    hole_reward: float


LAKE = Family("FrozenLake", gamma=0.99, step_reward=0.0, slip=2 / 3, goal_reward=1.0, hole_reward=0.0)
PAYOFF = Family("payoff grid", gamma=0.9, step_reward=0.0, slip=0.0, goal_reward=1.0, hole_reward=-1.0)
MAZE = Family("maze", gamma=1.0, step_reward=-1.0, slip=0.0, goal_reward=None, hole_reward=-100.0)


def payoff_of(symbol: str) -> float | None:
    """The number that a symbol spells, with any kind of minus sign and a decimal point or comma."""
    plain = symbol.translate(_MINUS_SIGNS)
    return float(plain) if _NUMBER.fullmatch(plain) else None


def digit_of(symbol: str) -> str | None:
    """The digit that a number without a sign stands for: programs save a matrix's 1 as 1.0 or 1e+00."""
    value = payoff_of(symbol) if symbol[:1].isdigit() and not symbol[1:2].isdigit() else None
    return str(int(value)) if value is not None and value.is_integer() and value < 10 else None


def definition(symbol: str, tiles: Tiles) -> TileRule | None:
    """The author's rule for a symbol, or for its other letter case unless that is another thing."""
    if symbol in tiles:
        return tiles[symbol]
    if tiles and (digit := digit_of(symbol)):
        return tiles.get(digit)
    other = tiles.get(symbol.swapcase())
    if other is None or other.jump is not None or (other.kind and symbol.upper() in USUAL):
        return None
    return other


def _is_payoff(symbol: str, own: TileRule) -> bool:
    return own.kind is None and own.jump is None and payoff_of(symbol) is not None


def _kind(symbol: str, own: TileRule) -> TileKind:
    if own.kind:
        return own.kind
    usual = USUAL.get(symbol.upper())
    if own.jump is not None:
        return "start" if usual == "start" else "floor"
    if _is_payoff(symbol, own) or (own.ends and usual in (None, "floor")):
        reward = payoff_of(symbol) if own.reward is None else own.reward
        return "hole" if (reward or 0) < 0 else "goal"
    return usual or "floor"


def is_state(symbol: str, tiles: Tiles) -> bool:
    own = definition(symbol, tiles) or TileRule()
    kind = _kind(symbol, own)
    return kind != "wall" and (kind != "cliff" or bool(own.ends))


def family_of(level: GridLevel) -> Family:
    used = {
        (symbol, definition(symbol, stage.tiles) or TileRule())
        for stage in level.stages()
        for symbol in stage.map.symbols
    }
    if any(_is_payoff(symbol, own) for symbol, own in used):
        return PAYOFF
    rest = {(symbol.upper(), _kind(symbol, own)) for symbol, own in used}
    rest = {(symbol, kind) for symbol, kind in rest if kind not in ("start", "goal", "hole")}
    return LAKE if rest == {("F", "floor")} else MAZE


def rules_of(level: GridLevel, family: Family) -> Rules:
    step_reward = level.rules.get("step_reward", family.step_reward)
    defaults = Rules(family.gamma, step_reward, bump_reward=step_reward, slip=family.slip)
    return replace(defaults, **level.rules)


def is_bare_zero(symbol: str) -> bool:
    """A zero without a sign is far more often the floor of a 0/1 matrix than an ending that pays nothing."""
    return digit_of(symbol) == "0"


def is_known(symbol: str, tiles: Tiles, family: Family) -> bool:
    if definition(symbol, tiles) or symbol.upper() in USUAL:
        return True
    if symbol.upper() == "F":
        return family is LAKE
    return payoff_of(symbol) is not None and not is_bare_zero(symbol)


def marks_floor(symbols: Iterable[str], tiles: Tiles) -> bool:
    """Whether floor has a visible symbol here, so that blank space need not stand for it."""
    return any(
        _kind(symbol, own) == "floor" and own.given().keys() <= {"kind", "colour"}
        if (own := definition(symbol, tiles))
        else symbol in (".", "_", "F", "f", "0")
        for symbol in symbols
        if symbol.strip()
    )


def jump_target(jump: str, symbols: tuple[str, ...]) -> int | None:
    """Which of a map's symbols a tile's `jump` names."""
    spellings = (jump, jump.swapcase()) if jump.upper() in USUAL else (jump,)
    return next((symbols.index(symbol) for symbol in spellings if symbol in symbols), None)


def tile_of(symbol: str, level: GridLevel, family: Family) -> TileRule:
    """A symbol's whole meaning: `kind` and `ends` are set, and `reward` unless it is an ordinary step's."""
    own = definition(symbol, level.tiles) or TileRule()
    kind = _kind(symbol, own)
    ends = kind in ("goal", "hole") and own.jump is None if own.ends is None else own.ends
    reward = own.reward
    if reward is None and _is_payoff(symbol, own):
        reward = payoff_of(symbol)
    elif reward is None:
        reward = {"goal": family.goal_reward, "hole": family.hole_reward, "cliff": CLIFF_REWARD}.get(kind)
    if reward is None and ends:
        rules = rules_of(level, family)
        reward = rules.step_reward if rules.payoff == "entry" else 0.0
    return TileRule(kind, reward, ends, own.slip, own.jump, own.colour)


def _pinned(stage: GridLevel, symbols: Iterable[str], family: Family) -> dict[str, TileRule]:
    """Rules for the tiles whose meaning would otherwise depend on the family."""
    pinned = {}
    for symbol in symbols:
        own, tile = definition(symbol, stage.tiles) or TileRule(), tile_of(symbol, stage, family)
        if tile.kind in ("goal", "hole") and tile.reward is not None and not _is_payoff(symbol, own):
            pinned[symbol] = replace(own, reward=tile.reward)
        elif symbol.upper() == "F" and family is LAKE:
            pinned[symbol] = replace(own, kind=tile.kind)
    return pinned


def spelt_out(level: GridLevel) -> GridLevel:
    """The same level with its family's defaults written down, so that painting a cell cannot change them."""
    family, stages = family_of(level), level.stages()
    rules = {"gamma": family.gamma, "step_reward": family.step_reward, "slip": family.slip, **level.rules}
    drawn = dict.fromkeys([*(symbol for stage in stages for symbol in stage.map.symbols), "G", "H"])
    pins = [_pinned(stage, [*drawn, *stage.tiles], family) for stage in stages]
    changes = []
    for change, stage, (before, after) in zip(level.changes, stages[1:], pairwise(pins), strict=True):
        tiles = dict(change.tiles)
        for symbol in before | after:
            if symbol not in after:
                # With a kind, a tile is defined afresh, and so sheds the reward pinned on it earlier.
                own = definition(symbol, stage.tiles) or TileRule()
                tiles[symbol] = replace(own, kind=_kind(symbol, own))
            elif after[symbol] != before.get(symbol) or symbol in tiles:
                tiles[symbol] = after[symbol]
        changes.append(replace(change, tiles=tiles))
    return replace(level, rules=rules, tiles={**level.tiles, **pins[0]}, changes=tuple(changes))
