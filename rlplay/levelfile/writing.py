"""From a grid level to TOML. Only what differs from the old text is touched, so comments and layout stay."""

from collections.abc import Mapping, MutableMapping
from pathlib import PurePath
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import InlineTable

from rlplay.levelfile.fields import ABOUT, RULES, TILE, Field
from rlplay.levelfile.level import GridLevel, Shift, Tiles
from rlplay.levelfile.map_text import map_value
from rlplay.levelfile.reading import clean
from rlplay.levelfile.report import Report
from rlplay.levelfile.toml_text import TomlText
from rlplay.levelfile.typed import spelling

Table = MutableMapping[str, Any]


def _update(table: Table, values: Mapping[str, Any], fields: Mapping[str, Field]) -> None:
    for name, field in fields.items():
        if name not in values:
            table.pop(name, None)
            continue
        old = table.get(name)
        old = None if old is None else field.convert(tomlkit.item(old).unwrap())
        if (old.strip() if isinstance(old, str) else old) != values[name]:
            table[name] = spelling(name, values[name])


def _takes_headers(stage: Any) -> bool:
    """A [tiles.X] header after dotted or inline tiles would swallow the keys below it, or be invalid."""
    if isinstance(stage, InlineTable) or isinstance(stage.get("tiles"), InlineTable):
        return False
    body = (stage if isinstance(stage, TOMLDocument) else stage.value).body
    return not any(key and key.key == "tiles" and key.is_dotted() for key, _ in body)


def _update_tiles(stage: Table, tiles: Tiles, last: bool) -> None:
    headed = _takes_headers(stage)
    if tiles and "tiles" not in stage:
        stage["tiles"] = tomlkit.table(is_super_table=True) if headed else tomlkit.inline_table()
    written = {key.strip(): key for key in stage.get("tiles", ())}
    for symbol, rule in tiles.items():
        tables, key, values = stage["tiles"], written.get(symbol, symbol), rule.given()
        old = tables.get(key)
        if isinstance(old, MutableMapping):
            _update(old, values, TILE)
        elif old is None or values != {"kind": TILE["kind"].convert(str(old))}:
            table = tomlkit.table() if headed and old is None else tomlkit.inline_table()
            _update(table, values, TILE)
            if not last and not isinstance(table, InlineTable):
                table.add(tomlkit.nl())
            tables[key] = table


def _with_keys(text: str, names: list[str], values: Mapping[str, Any]) -> str:
    """New rules go above the map and its comment. tomlkit can only append them."""
    lines = text.split("\n")
    at = above = TomlText(text, Report("")).place(("map",)).line - 1
    while above and lines[above - 1].lstrip().startswith("#") and '"""' not in lines[above - 1]:
        above -= 1
    at = above or at  # a comment at the very top heads the whole file
    added = tomlkit.dumps({name: spelling(name, values[name]) for name in names})
    return "".join(f"{line}\n" for line in lines[:at]) + added + "\n".join(lines[at:])


def write_level(level: GridLevel, filename: str, old: str = "") -> str:
    """`old` is the TOML text that the level was read from, if any."""
    text = clean(old).rstrip("\n") + "\n" if old else "map = 0\n"
    present = TomlText(text, Report(filename)).values
    values = {"name": level.name, "description": level.description, **level.rules}
    for name, unsaid in (("name", PurePath(filename).stem), ("description", "")):
        if values[name] == unsaid and name not in present:
            del values[name]
    missing = [name for name in (*ABOUT, *RULES) if name in values and name not in present]
    document = tomlkit.parse(_with_keys(text, missing, values))
    _update(document, values, ABOUT)

    if level.changes and "change" not in document:
        document["change"] = [{"step": change.step} for change in level.changes]
    stages = level.stages()
    parts: list[GridLevel | Shift] = [level, *level.changes]
    for table, part, stage in zip([document, *document.get("change", ())], parts, stages, strict=True):
        _update(table, part.rules, RULES)
        if part.map is None:
            table.pop("map", None)
        else:
            before = table["map"].unwrap() if "map" in table else None
            if (value := map_value(part.map, stage.tiles, before)) is not None:
                table["map"] = value
        _update_tiles(table, part.tiles, last=part is parts[-1])
    text = document.as_string()
    return text.replace("\n", "\r\n") if "\r\n" in old else text
