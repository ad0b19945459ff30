"""From what a user names to a world: a bundled level, a level file or a Gymnasium id."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from rlplay.errors import UserError, suggest
from rlplay.levelfile import read_level, read_text
from rlplay.worlds.gym.known import KNOWN, make_known
from rlplay.worlds.world import World

_PACKAGE = Path(__file__).parent
# A wheel carries the levels inside the package; a checkout has them beside it.
LEVELS = _PACKAGE / "levels" if (_PACKAGE / "levels").is_dir() else _PACKAGE.parent / "levels"


class Source(Struct, frozen=True, forbid_unknown_fields=True):
    """All that it takes to make a world again, on any machine."""

    name: str  # as the user gave it
    text: str | None = None  # a level's content
    filename: str = ""  # where that came from; its suffix tells the format
    tiles: dict[str, str] = {}
    env_args: dict[str, Any] = {}

    def open(self) -> World:
        if self.text is None:
            return make_known(self.name, self.env_args)
        return read_level(self.text, self.filename, self.tiles)


def bundled_levels() -> dict[str, Path]:
    return {path.stem: path for path in sorted(LEVELS.glob("*.toml"))}


def find(name: str, tiles: dict[str, str] | None = None, env_args: dict[str, Any] | None = None) -> Source:
    bundled = bundled_levels()
    if name in KNOWN:
        if tiles:
            raise UserError(f"{name}: --tile is for level files. Gymnasium tasks take --env-arg.")
        return Source(name, env_args=env_args or {})
    path = bundled.get(name, Path(name).expanduser())
    if not path.exists() and not path.suffix and len(path.parts) <= 1:
        raise UserError(f"{name}: no such world or file. {suggest(name, [*bundled, *KNOWN])}")
    if env_args:
        raise UserError(f"{name}: --env-arg is for Gymnasium tasks. A level's rules go in its TOML file.")
    if name in bundled:
        return Source(name, path.read_text("utf-8"), path.name, tiles or {})
    return Source(name, read_text(path), name, tiles or {})
