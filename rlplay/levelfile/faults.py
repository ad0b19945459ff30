"""What can be wrong with a grid level, whether it came from a file or from an editor."""

import math
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from rlplay.levelfile.level import GridLevel, TileRule
from rlplay.levelfile.limits import MAX_REWARD
from rlplay.levelfile.meaning import (
    Family,
    definition,
    digit_of,
    family_of,
    is_bare_zero,
    is_known,
    jump_target,
    payoff_of,
    tile_of,
)
from rlplay.levelfile.report import quoted
from rlplay.text import counted

_THOUSANDS = re.compile(r"\D?[1-9]\d{0,2},\d{3}")
_NUMBER_LIKE = re.compile(r"[\W_]*+\d[\d\W]*+")
_LIKELY = {"0": "floor", "-": "floor", "o": "floor", "f": "floor", "2": "start", "a": "start", "3": "goal"}


class Fault(NamedTuple):
    message: str
    stage: int  # 0, or the number of a change
    cell: tuple[int, int] | None = None  # where in that stage's map, or else
    key: tuple[str, ...] = ()  # which of its rules
    undefined: str | None = None  # a symbol that wants a meaning
    unfinished: bool = False  # the level's meaning is clear, but it cannot be run yet


def tile_option(symbol: str, kind: str) -> str:
    return f"--tile{'=' if symbol.startswith('-') else ' '}{shlex.quote(f'{symbol}={kind}')}"


def faults_of(level: GridLevel) -> Iterator[Fault]:
    family = family_of(level)
    seen = set()
    for number, stage in enumerate(level.stages()):
        for fault in _stage_faults(stage, number, level, family):
            # A fault that later stages inherit is told once, where it begins.
            if fault.message not in seen:
                seen.add(fault.message)
                yield fault


def _stage_faults(stage: GridLevel, number: int, level: GridLevel, family: Family) -> Iterator[Fault]:
    symbols = stage.map.symbols
    height, width = stage.map.cells.shape
    if (height, width) != level.map.cells.shape:
        size = f"{counted(height, 'row')} of {counted(width, 'cell')}"
        first = "{:,} of {:,}".format(*level.map.cells.shape)
        message = f"this map has {size}, but the first has {first}. Draw all of it, at the same size."
        yield Fault(message, number, (0, 0))
    wind = stage.rules.get("wind", ())
    if wind and len(wind) != (columns := level.map.cells.shape[1]):
        message = f"wind has {counted(len(wind), 'number')}, but the map has {counted(columns, 'column')}."
        message += " Give one for each column."
        yield Fault(message, number, key=("wind",))

    tiles = [tile_of(symbol, stage, family) for symbol in symbols]
    if not any(tile.kind == "start" for tile in tiles):
        message = "the map has no start. Mark a cell with S, or give a tile the kind start."
        yield Fault(message, number, (0, 0), unfinished=True)

    matrix = any(is_bare_zero(symbol) and not definition(symbol, stage.tiles) for symbol in symbols)
    for index, (symbol, tile) in enumerate(zip(symbols, tiles, strict=True)):
        own = definition(symbol, stage.tiles)
        if not (own and own.kind) and (problem := _number_fault(symbol)):
            yield Fault(problem, number, stage.map.first(index))
        elif own:
            if problem := _rule_fault(tile, symbols, tiles):
                yield Fault(
                    f"tile {quoted(symbol)} {problem}", number, key=("tiles", symbol), unfinished=True
                )
        elif not is_known(symbol, stage.tiles, family) or (matrix and digit_of(symbol)):
            if payoff_of(symbol) is None and _NUMBER_LIKE.fullmatch(symbol):
                message = f"cannot read {quoted(symbol)} as a number. Write it plainly, like -1000.5."
                yield Fault(message, number, stage.map.first(index))
            else:
                name = digit_of(symbol) or symbol
                yield Fault(_unknown(name), number, stage.map.first(index), undefined=name)


def _number_fault(symbol: str) -> str | None:
    payoff = payoff_of(symbol)
    if payoff is None:
        return None
    if not math.isfinite(payoff):
        return f"{quoted(symbol)} is not a finite number. Write a payoff such as -100."
    if abs(payoff) > MAX_REWARD:
        return f"{quoted(symbol)} is past the limit of {MAX_REWARD:g} for a reward. Scale the rewards down."
    if _THOUSANDS.fullmatch(symbol):
        whole, decimal = symbol.replace(",", ""), symbol.replace(",", ".")
        return f"{quoted(symbol)} could be {whole} or {decimal}. Write the one that you mean."
    return None


def _unknown(symbol: str) -> str:
    cure = "Say what it means"
    if len(symbol) <= 30 and symbol.isprintable():
        cure += f", e.g. {tile_option(symbol, _LIKELY.get(symbol.lower(), 'wall'))}"
    if is_bare_zero(symbol):
        return f"unknown tile {quoted(symbol)}: usually floor, not a payoff (that is +0). {cure}"
    if payoff_of(symbol) is not None:
        return f"unknown tile {quoted(symbol)}: beside 0 it may be a code, not a payoff. {cure}"
    if symbol.upper() == "F":
        return f"unknown tile {quoted(symbol)}: it is ice only in a map of S, F, H and G alone. {cure}"
    if symbol in "+-−":
        return f"unknown tile {quoted(symbol)}. {cure}; or, if it is a sign, put spaces between all cells."
    if symbol == "…":
        return "unknown tile '…', which a word processor makes of three dots. Type the dots again."
    return f"unknown tile {quoted(symbol)}. {cure}"


def _rule_fault(tile: TileRule, symbols: tuple[str, ...], tiles: list[TileRule]) -> str | None:
    never_stood_on = tile.kind == "wall" or (tile.kind == "cliff" and not tile.ends)
    if tile.kind == "wall" and (tile.ends or tile.reward is not None):
        return (
            "is a wall, so nobody enters it. Remove its reward and ends; bump_reward prices a blocked move."
        )
    if (never_stood_on or tile.ends) and (tile.jump is not None or tile.slip is not None):
        return "is never moved from, so it cannot have a jump or a slip. Remove them, or make it floor."
    if tile.kind == "start" and tile.ends:
        return "is a start, so it cannot end the episode. Remove ends."
    if tile.jump is None:
        return None
    target = jump_target(tile.jump, symbols)
    if target is None:
        return f"jumps to {quoted(tile.jump)}, which is not on the map. Put it where the jump should land."
    landing = tiles[target]
    if landing.kind == "wall" or (landing.kind == "cliff" and not landing.ends):
        return f"jumps to {quoted(tile.jump)}, a {landing.kind}. Name a tile that one can stand on."
    return None
