"""The rules that a level was read with, as plain data."""

from dataclasses import asdict
from typing import Any

from rlplay.levelfile.level import GridLevel
from rlplay.levelfile.meaning import Family, family_of, rules_of, tile_of

MOST_TILES = 100


def _stage(stage: GridLevel, family: Family) -> dict[str, Any]:
    symbols = stage.map.symbols[:MOST_TILES]
    tiles = {symbol or " ": tile_of(symbol, stage, family).given() for symbol in symbols}
    return {**asdict(rules_of(stage, family)), "tiles": tiles}


def summary(level: GridLevel) -> dict[str, Any]:
    """Every rule in force. `assumed` names those that the file left to its family."""
    family = family_of(level)
    first, *later = (_stage(stage, family) for stage in level.stages())
    return {
        "family": family.name,
        **first,
        "assumed": [name for name in first if name != "tiles" and name not in level.rules],
        "changes": [
            {"step": change.step, **rules} for change, rules in zip(level.changes, later, strict=True)
        ],
    }
