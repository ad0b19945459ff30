"""FrozenLake and CliffWalking: Gymnasium's tables and numbering, on a map."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from rlplay.worlds.grid import GridWorld, Tile
from rlplay.worlds.gym.arguments import GAMMA, Arguments, Chance, Switch
from rlplay.worlds.gym.toy_text import model_of, original

# Gymnasium builds its table in plain Python, which is too slow for more.
MAX_LAKE_CELLS = 10_000

_TILES = {
    "F": Tile("floor"),
    "S": Tile("start", "S"),
    "G": Tile("goal", "G"),
    "H": Tile("hole", "H"),
    "C": Tile("cliff", "C"),
}
_CLIFF_MAP = ["F" * 12] * 3 + ["S" + "C" * 10 + "G"]

_Reward = Annotated[float, Meta(ge=-1e12, le=1e12)]


class LakeArguments(Arguments, frozen=True, kw_only=True):
    desc: Annotated[
        list[str | list[str]] | None, Meta(description='a list of rows, such as ["SFF", "FHG"]')
    ] = None
    map_name: Annotated[Literal["4x4", "8x8"] | None, Meta(description="4x4 or 8x8")] = "4x4"
    is_slippery: Switch = True
    success_rate: Chance = 1 / 3
    reward_schedule: Annotated[
        tuple[_Reward, _Reward, _Reward],
        Meta(description="three rewards, for goal, hole and ice, such as [1, -1, 0]"),
    ] = (1, 0, 0)

    def __post_init__(self) -> None:
        if self.desc is not None:
            _check_lake(self.desc)
        elif self.map_name is None:
            raise ValueError("map_name=None draws a map that no seed repeats. Give the map as desc instead.")


def _check_lake(rows: list[str | list[str]]) -> None:
    if sum(map(len, rows)) > MAX_LAKE_CELLS:
        raise ValueError(f"desc has more than {MAX_LAKE_CELLS:,} cells. Save the map as a level file.")
    for index, row in enumerate(rows):
        if strange := set(row) - set("SFHG"):
            raise ValueError(f"desc has {min(strange)!r} in row {index}. Use only S, F, H and G.")
        if len(row) != len(rows[0]):
            raise ValueError(
                f"desc has {len(row)} cells in row {index} but {len(rows[0])} in row 0. Make them equal."
            )
    if not any("S" in row for row in rows):
        raise ValueError("desc has no start. Mark one with S.")


class CliffArguments(Arguments, frozen=True, kw_only=True):
    is_slippery: Switch = False


@dataclass(eq=False, kw_only=True)
class NumberedGrid(GridWorld):
    """A grid whose labels are Gymnasium's numbers."""

    directions: tuple[str, ...]

    @property
    def action_names(self) -> tuple[str, ...]:
        return self.directions

    def label(self, state: int) -> str:
        return str(state)


def _grid(env: Any, rows: list[str], directions: tuple[str, ...]) -> NumberedGrid:
    letters = list(_TILES)
    cells = np.array([[letters.index(letter) for letter in row] for row in rows], np.uint8)
    terminal = np.isin(cells.ravel(), [letters.index("G"), letters.index("H")])
    return NumberedGrid(
        name=env.spec.id,
        gamma=GAMMA,
        model=model_of(env, terminal, intended=1),
        actions=("0", "1", "2", "3"),
        directions=directions,
        tiles=tuple(_TILES.values()),
        cells=cells,
        states=np.arange(cells.size).reshape(cells.shape),
    )


def frozen_lake(arguments: LakeArguments) -> NumberedGrid:
    env = original("FrozenLake-v1", arguments)
    return _grid(env, [row.tobytes().decode() for row in env.desc], ("left", "down", "right", "up"))


def cliff_walking(arguments: CliffArguments) -> NumberedGrid:
    return _grid(original("CliffWalking-v1", arguments), _CLIFF_MAP, ("up", "right", "down", "left"))
