"""What a level's symbols mean, and the family that supplies the rules its author left out."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from rlplay.levelfile.level import GridLevel, Rules, TileRule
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
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)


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


def definition(symbol: str, tiles: Mapping[str, TileRule]) -> TileRule | None:
    """The author's own rule for a symbol. One for the other letter case counts, unless they are two things."""
    if symbol in tiles:
        return tiles[symbol]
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


def is_known(symbol: str, tiles: Mapping[str, TileRule], family: Family) -> bool:
    if definition(symbol, tiles) or symbol.upper() in USUAL:
        return True
    # A plain 0 is far more often the floor of a 0/1 matrix than an ending that pays nothing.
    return family is LAKE if symbol.upper() == "F" else symbol != "0" and payoff_of(symbol) is not None


def tile_of(symbol: str, level: GridLevel, family: Family) -> TileRule:
    """A symbol's whole meaning: `kind` and `ends` are set, and so is `reward` unless it is an ordinary step's."""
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


def spelt_out(level: GridLevel) -> GridLevel:
    """The same level with its family's defaults written down, so that painting a cell cannot change them."""
    family = family_of(level)
    rules = {key: value for key, value in asdict(rules_of(level, family)).items() if value not in (None, ())}
    if "bump_reward" not in level.rules:
        del rules["bump_reward"]  # follows step_reward in every family
    tiles = dict(level.tiles)
    symbols = dict.fromkeys(symbol for stage in level.stages() for symbol in stage.map.symbols)
    for symbol in [*symbols, "G", "H"]:
        own, tile = definition(symbol, level.tiles) or TileRule(), tile_of(symbol, level, family)
        if tile.kind in ("goal", "hole") and not _is_payoff(symbol, own):
            tiles[symbol] = replace(own, reward=tile.reward)
        elif symbol.upper() == "F" and family is LAKE:
            tiles[symbol] = replace(own, kind="floor")
    return replace(level, rules=rules, tiles=tiles)
