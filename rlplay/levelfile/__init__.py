"""Level files: text to world."""

import tomllib

from rlplay.levelfile.build import build_world
from rlplay.levelfile.level import GridLevel, Map, TileRule
from rlplay.levelfile.source import read_text
from rlplay.worlds.world import World

__all__ = ["read_level", "read_text"]


def read_level(text: str, filename: str, tiles: dict[str, str]) -> World:
    document = tomllib.loads(text) if filename.endswith(".toml") else {"map": text}
    rows = [line.split() if " " in line else list(line) for line in document.pop("map").strip().splitlines()]
    own = {symbol: TileRule(**table) for symbol, table in document.pop("tiles", {}).items()}
    name, description = document.pop("name", filename), document.pop("description", "")
    if "wind" in document:
        document["wind"] = tuple(document["wind"])
    return build_world(GridLevel(name, Map.of(rows), document, own, description=description))
