"""Random maps, with the start at the top left, the goal at the bottom right, and always a way between."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rlplay.arrays import Bools
from rlplay.errors import UserError
from rlplay.levelfile.editing import amended, given_at, needed_symbol, with_rules, with_tile
from rlplay.levelfile.level import GridLevel, Map, TileRule
from rlplay.levelfile.meaning import LAKE, definition
from rlplay.worlds.grid import TileKind

HOLE_SHARE = 0.2

Generator = Callable[[GridLevel, int, np.random.Generator], GridLevel]


def _corridors(rows: int, columns: int, random: np.random.Generator) -> Bools:
    """Rooms at even coordinates, joined by a walk that backs up when it is stuck."""
    is_open = np.zeros((rows, columns), np.bool_)
    is_open[0, 0] = True
    path = [(0, 0)]
    while path:
        row, column = path[-1]
        around = ((row - 2, column), (row, column + 2), (row + 2, column), (row, column - 2))
        if unseen := [(r, c) for r, c in around if 0 <= r < rows and 0 <= c < columns and not is_open[r, c]]:
            r, c = unseen[int(random.random() * len(unseen))]
            is_open[r, c] = is_open[(row + r) // 2, (column + c) // 2] = True
            path.append((r, c))
        else:
            path.pop()
    # An even side leaves a line without rooms. It gets alcoves, so that the far corner is in reach.
    is_open[-1, ::2] = is_open[::2, -1] = True
    return is_open


def _ice(rows: int, columns: int, random: np.random.Generator) -> Bools:
    """Holes anywhere but on one random staircase from corner to corner."""
    is_open = random.random((rows, columns)) >= HOLE_SHARE
    down = random.permutation(rows + columns - 2) < rows - 1
    is_open[np.cumsum(down), np.cumsum(~down)] = True
    return is_open


def _laid_out(level: GridLevel, stage: int, is_open: Bools, obstacle: TileKind) -> GridLevel:
    if is_open.size < 2:
        raise UserError("One cell has no room for a start and a goal. Make the map larger first.")
    now = level.stages()[stage]
    symbols = [needed_symbol(now, kind) for kind in (obstacle, "floor", "start", "goal")]
    cells = is_open.astype(np.int32)
    cells[0, 0], cells[-1, -1] = 2, 3
    level = amended(level, stage, map=Map.using(symbols, cells))
    if not any(now.rules.get("wind", ())):
        return level
    # Wind could blow the only way shut.
    calm = {name: value for name, value in given_at(level, stage).rules.items() if name != "wind"}
    return with_rules(level, stage, {**calm, "wind": ()} if stage else calm)


def maze(level: GridLevel, stage: int, random: np.random.Generator) -> GridLevel:
    rows, columns = level.map.cells.shape
    return _laid_out(level, stage, _corridors(rows, columns, random), "wall")


def lake(level: GridLevel, stage: int, random: np.random.Generator) -> GridLevel:
    rows, columns = level.map.cells.shape
    return _laid_out(level, stage, _ice(rows, columns, random), "hole")


def frozen_lake(level: GridLevel, stage: int, random: np.random.Generator) -> GridLevel:
    """A lake with FrozenLake's discount, slip and rewards."""
    level = lake(level, stage, random)
    rules = {"gamma": LAKE.gamma, "step_reward": LAKE.step_reward, "slip": LAKE.slip}
    now = level.stages()[stage]
    if "bump_reward" in now.rules:
        rules["bump_reward"] = LAKE.step_reward
    level = with_rules(level, stage, {**given_at(level, stage).rules, **rules})
    rewards: dict[TileKind, float | None] = {"goal": LAKE.goal_reward, "hole": LAKE.hole_reward}
    for kind, reward in rewards.items():
        symbol = needed_symbol(now, kind)
        own = definition(symbol, now.tiles) or TileRule()
        level = with_tile(level, stage, symbol, replace(own, reward=reward))
    return level
