"""Tells a level's format, and hands its text to the reader for that."""

import re
from dataclasses import dataclass
from typing import cast

from rlplay.errors import UserError, suggest
from rlplay.levelfile.build import build_world
from rlplay.levelfile.grids import KINDS, read_bare
from rlplay.levelfile.level import GridLevel, TileRule, Tiles
from rlplay.levelfile.limits import TooLarge
from rlplay.levelfile.report import TOP, Remark, Report, quoted
from rlplay.levelfile.toml_graph import read_toml_graph
from rlplay.levelfile.toml_grid import read_toml_grid
from rlplay.levelfile.toml_text import TomlText
from rlplay.text import one_line
from rlplay.worlds.grid import TileKind
from rlplay.worlds.world import World

# What editors, web pages and emoji keyboards put into text unseen.
_UNSEEN = {"\r\n": "\n", "\r": "\n", "\xa0": " ", "\ufeff": "", "\u200b": "", "\ufe0f": ""}
# A code fence from a chat, and the line by which Excel is told its separator.
_WRAPPING = re.compile(r'\A(\s*+)(?:```\w*+|"?sep=."?)[ \t]*+(?=\n)')
_TOML_INSIDE = re.compile(
    r"""^[ \t]*+(?:map *= *(?:"|''')|transitions *= *\[|\[\[transitions\]\])""", re.MULTILINE
)


@dataclass(frozen=True)
class Reading:
    format: str  # "toml", "graph", "text", "sheet" or "list"
    world: World
    level: GridLevel | None  # None for a graph
    remarks: tuple[Remark, ...]


def clean(text: str) -> str:
    """The text without the marks of how it was saved or copied. Line numbers stay as they were."""
    for unseen, plain in _UNSEEN.items():
        text = text.replace(unseen, plain)
    text, wrapped = _WRAPPING.subn(r"\1", text)
    return text.rstrip().removesuffix("```") if wrapped and text.rstrip().endswith("```") else text


def tile_options(options: dict[str, str]) -> Tiles:
    kinds = {symbol.strip(): kind.strip().lower() for symbol, kind in options.items()}
    if faults := [
        one_line(f"--tile {symbol}={kind}: unknown kind {quoted(kind)}. {suggest(kind, KINDS)}")
        for symbol, kind in kinds.items()
        if kind not in KINDS
    ]:
        raise UserError("\n".join(faults))
    return {symbol: TileRule(cast(TileKind, kind)) for symbol, kind in kinds.items()}


def _parse(text: str, report: Report, tiles: dict[str, str]) -> tuple[GridLevel | World, str]:
    """A grid's level or a graph's world, and the name of the format."""
    text, options = clean(text), tile_options(tiles)
    if not (report.filename.lower().endswith(".toml") or _TOML_INSIDE.search(text[:10_000])):
        return read_bare(text, options, report)
    file = TomlText(text, report)
    if "transitions" not in file.values:
        return read_toml_grid(file, options), "toml"
    if options:
        report.give_up(TOP, "this is a graph level, which has no tiles. Leave out --tile.")
    return read_toml_graph(file), "graph"


def read_draft(text: str, filename: str, tiles: dict[str, str]) -> tuple[GridLevel, str, list[Remark]]:
    """A grid to edit, with its format. It may be unfinished, with no start for instance."""
    report = Report(filename, draft=True)
    level, format = _parse(text, report, tiles)
    if not isinstance(level, GridLevel):
        raise UserError(
            f"{one_line(filename)}: this is a graph level, which has no map to paint. "
            "Change its transitions in a text editor."
        )
    return level, format, report.remarks


def read(text: str, filename: str, tiles: dict[str, str]) -> Reading:
    """`tiles` is the command line's `--tile` options. Raises `UserError` with all the faults at once."""
    report = Report(filename)
    found, format = _parse(text, report, tiles)
    level = found if isinstance(found, GridLevel) else None
    try:
        world = build_world(found) if isinstance(found, GridLevel) else found
    except TooLarge as error:
        report.give_up(TOP, str(error))
    world.warnings = tuple(remark.message for remark in report.remarks if remark.severity == "warning")
    return Reading(format, world, level, tuple(report.remarks))


def read_level(text: str, filename: str, tiles: dict[str, str]) -> World:
    return read(text, filename, tiles).world
