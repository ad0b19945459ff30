"""The keys of a TOML level, and the values that each may take."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from rlplay.errors import suggest
from rlplay.levelfile.limits import MAX_REWARD, MAX_ROWS
from rlplay.levelfile.report import quoted
from rlplay.levelfile.toml_text import Key, TomlText
from rlplay.worlds.grid import TileKind

COLOURS = {
    "red": "#e5534b",
    "orange": "#f0883e",
    "yellow": "#e3c33f",
    "green": "#46b361",
    "cyan": "#39bfcf",
    "blue": "#4d8ef7",
    "purple": "#a371f7",
    "pink": "#ec7cb8",
    "brown": "#9a6b3f",
    "grey": "#8b949e",
    "gray": "#8b949e",
    "white": "#ffffff",
    "black": "#000000",
}


class Field(NamedTuple):
    convert: Callable[[Any], Any]  # raises ValueError for a value that won't do
    wanted: str


def _typed(type_: Any, wanted: str, prepare: Callable[[Any], Any] = lambda value: value) -> Field:
    convert = partial(msgspec.convert, type=type_)
    return Field(lambda value: convert(prepare(value)), wanted)


def _keyword(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _fraction(value: Any) -> Any:
    match = re.fullmatch(r"(\d{1,9}) ?/ ?([1-9]\d{0,8})", value) if isinstance(value, str) else None
    return int(match[1]) / int(match[2]) if match else value


def _name(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _colour(value: Any) -> Any:
    text = _keyword(value)
    if not isinstance(text, str):
        return text
    return COLOURS.get(text, re.sub(r"^#(\w)(\w)(\w)$", r"#\1\1\2\2\3\3", text))


ANYTHING = Field(lambda value: value, "")
CELLS = Field(lambda row: list(map(str, row)), "a list of tiles and numbers")
TEXT = _typed(str, "text in quotes")
NAME = _typed(Annotated[str, Meta(min_length=1)], "a name in quotes", _name)
CHANCE = _typed(
    Annotated[float, Meta(ge=0, le=1)], 'a number from 0 to 1, or a fraction like "2/3"', _fraction
)
REWARD = _typed(
    Annotated[float, Meta(ge=-MAX_REWARD, le=MAX_REWARD)], f"a finite number, within ±{MAX_REWARD:g}"
)
SPREAD = _typed(Annotated[float, Meta(ge=0, le=MAX_REWARD)], "a finite number, 0 or more")
STEPS = _typed(Annotated[int, Meta(ge=1, le=2**62)], "a whole number, 1 or more")
GAMMA = _typed(Annotated[float, Meta(ge=0, le=1)], "a number from 0 to 1")

ABOUT = {"name": TEXT, "description": TEXT}
RULES = {
    "gamma": GAMMA,
    "step_reward": REWARD,
    "bump_reward": REWARD,
    "slip": CHANCE,
    "payoff": _typed(Literal["entry", "exit"], '"entry" or "exit"', _keyword),
    "moves": _typed(Literal[4, 8, 9], "4, 8 or 9"),
    "wind": _typed(
        tuple[Annotated[int, Meta(ge=-MAX_ROWS, le=MAX_ROWS)], ...],
        "a list of whole numbers, such as [0, 1, 0]",
    ),
    "max_steps": STEPS,
}
TILE = {
    "kind": _typed(TileKind, '"floor", "wall", "start", "goal", "hole" or "cliff"', _keyword),
    "reward": REWARD,
    "ends": _typed(bool, "true or false"),
    "slip": CHANCE,
    "jump": _typed(Annotated[str, Meta(min_length=1)], "a tile's symbol in quotes", _name),
    "colour": _typed(
        Annotated[str, Meta(pattern=r"^#[0-9a-f]{6}\Z")], f'"#rrggbb" or one of {", ".join(COLOURS)}', _colour
    ),
}


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return f"the text {quoted(value)}"
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, list):
        return "this list"
    return "so large" if isinstance(value, int) and abs(value) > 10**30 else str(value).lower()


def read_value(file: TomlText, key: Key, value: Any, field: Field) -> Any:
    """None, after reporting it, for a value that won't do."""
    try:
        return field.convert(value)
    except (ValueError, OverflowError):
        name = next(part for part in reversed(key) if isinstance(part, str))
        file.fault(key, f"{name[:30]} cannot be {_shown(value)}. Write {field.wanted}.")
        return None


def read_table(file: TomlText, key: Key, table: Any, fields: Mapping[str, Field]) -> dict[str, Any]:
    """The table's good values. The others, and unknown keys, are reported."""
    if not isinstance(table, dict):
        file.fault(
            key, f"this cannot be {_shown(table)}. Write a table, with keys from: {', '.join(fields)}."
        )
        return {}
    values = {}
    for name, value in table.items():
        if name in fields:
            if (good := read_value(file, (*key, name), value, fields[name])) is not None:
                values[name] = good
        elif not file.report.full:
            misplaced = key and name in (*ABOUT, *RULES, "map", "start", "terminal")
            cure = "Move it above the first [table]." if misplaced else suggest(name[:50], fields)
            file.fault((*key, name), f"unknown key {quoted(name)}. {cure}")
    return values
