"""From a grid level that has no faults to its world."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rlplay.arrays import Bools, Ints
from rlplay.levelfile.level import GridLevel, TileRule
from rlplay.levelfile.meaning import Family, family_of, rules_of, tile_of
from rlplay.levelfile.movement import MOVES, Terrain, sides
from rlplay.worlds.grid import GridWorld, Tile
from rlplay.worlds.model import Model
from rlplay.worlds.world import Change


class Layout:
    """One stage of a level, with every default filled in. Cells are numbered along the rows."""

    def __init__(self, stage: GridLevel, family: Family) -> None:
        self.map = stage.map
        self.rules = rules_of(stage, family)
        self.tiles = [tile_of(symbol, stage, family) for symbol in stage.map.symbols]
        self.walls = self.each(lambda tile: tile.kind == "wall")
        self.cliffs = self.each(lambda tile: tile.kind == "cliff" and not tile.ends)
        self.ends = self.each(lambda tile: tile.ends)
        self.starts = np.flatnonzero(self.each(lambda tile: tile.kind == "start"))

    def each(self, fact: Callable[[TileRule], Any], dtype: DTypeLike = np.bool_) -> NDArray[Any]:
        """[cell]: a fact about its tile."""
        return np.array([fact(tile) for tile in self.tiles], dtype)[self.map.cells.ravel()]

    def holding(self, symbol: str) -> Ints:
        return np.flatnonzero(self.map.cells == self.map.symbols.index(symbol))


def layouts_of(level: GridLevel) -> list[Layout]:
    family = family_of(level)
    return [Layout(stage, family) for stage in level.stages()]


def standable(layouts: list[Layout]) -> Bools:
    """[cell]: it is a state, because it is neither wall nor cliff at some time."""
    return np.asarray(np.logical_or.reduce([~(layout.walls | layout.cliffs) for layout in layouts]))


def _model(layout: Layout, is_state: Bools, actions: tuple[str, ...]) -> Model:
    """Fills a table of [state, action, way the move can go], then keeps the entries that can happen."""
    rules = layout.rules
    cell = np.flatnonzero(is_state).astype(np.int32)
    on_entry = rules.payoff == "entry"
    ends = layout.ends[cell]
    jumps = layout.each(lambda tile: tile.jump is not None)
    slip = layout.each(lambda tile: rules.slip if tile.slip is None else tile.slip, np.float64)[cell]
    slip[jumps[cell]] = 0
    pays = layout.each(lambda tile: rules.step_reward if tile.reward is None else tile.reward, np.float64)
    entry_reward = np.where(jumps | (layout.ends & (not on_entry)), rules.step_reward, pays)

    shape = (len(cell), len(actions), 3 if slip.any() else 1)
    probability, reward, target = np.zeros(shape), np.zeros(shape), np.zeros(shape, np.int32)
    terrain = Terrain(layout.walls.reshape(layout.map.cells.shape), rules.wind)
    landings = {move: terrain.landing(cell, move) for move in actions[: rules.moves]}
    for action, move in enumerate(landings):
        veer = slip * (move != "stay")
        for way, direction in enumerate((move, *sides(move, rules.moves))[: shape[2]]):
            landed, blocked = landings[direction]
            probability[:, action, way] = (veer / 2 if way else 1 - veer) * ~ends
            target[:, action, way] = landed
            reward[:, action, way] = np.where(blocked, rules.bump_reward, entry_reward[landed])
    if not on_entry:
        probability[:, -1, 0], target[:, -1, 0], reward[:, -1, 0] = ends, cell, pays[cell]

    entry = np.flatnonzero(probability).astype(np.int32)
    probability, reward, target = (table.ravel()[entry] for table in (probability, reward, target))
    pair, way_taken = np.divmod(entry, shape[2])
    slipped = way_taken > 0

    # A cliff or a jump sends the agent to one of a group of cells, so such an outcome becomes several.
    if layout.cliffs.any() or jumps.any():
        source = cell[pair // len(actions)]
        symbols = list(dict.fromkeys(tile.jump for tile in layout.tiles if tile.jump is not None))
        groups = [layout.starts, *map(layout.holding, symbols)]
        jump = layout.each(lambda tile: 0 if tile.jump is None else symbols.index(tile.jump) + 1, np.int32)
        group = np.where(jumps[source], jump[source], np.where(layout.cliffs[target], 0, -1))
        sizes = np.array([*map(len, groups), 1])
        copies = sizes[group]
        original = np.repeat(np.arange(len(pair)), copies)
        member = np.arange(len(original)) - (np.cumsum(copies) - copies)[original]
        pair, slipped, reward, target, group, source, probability = (
            array[original] for array in (pair, slipped, reward, target, group, source, probability / copies)
        )
        sent = group >= 0
        target[sent] = np.concatenate(groups)[(np.cumsum(sizes) - sizes)[group[sent]] + member[sent]]
        priced = layout.each(lambda tile: tile.reward is not None)[source]
        reward = np.where(group > 0, np.where(priced, pays[source], entry_reward[target]), reward)

    state_of = np.cumsum(is_state, dtype=np.int32) - 1
    start = np.zeros(len(cell))
    start[state_of[layout.starts]] = 1 / len(layout.starts)
    terminated = layout.ends[target] if on_entry else pair % len(actions) == len(actions) - 1
    return Model(
        len(cell), len(actions), pair, probability, state_of[target], reward, terminated, slipped, start
    )


def build_world(level: GridLevel) -> GridWorld:
    layouts = layouts_of(level)
    is_state = standable(layouts)
    states = np.where(is_state, np.cumsum(is_state, dtype=np.int32) - 1, -1).reshape(level.map.cells.shape)
    actions = tuple(MOVES)[: max(layout.rules.moves for layout in layouts)]
    if any(layout.rules.payoff == "exit" for layout in layouts):
        actions += ("exit",)
    first, *later = (
        GridWorld(
            name=level.name,
            description=level.description,
            gamma=layout.rules.gamma,
            max_steps=layout.rules.max_steps,
            wind=layout.rules.wind,
            model=_model(layout, is_state, actions),
            actions=actions,
            tiles=list(map(_drawn, layout.map.symbols, layout.tiles)),
            cells=layout.map.cells,
            states=states,
        )
        for layout in layouts
    )
    steps = (change.step for change in level.changes)
    return replace(first, changes=tuple(map(Change, steps, later)))


def _drawn(symbol: str, tile: TileRule) -> Tile:
    kind = tile.kind or "floor"
    plain = tile.reward is None and tile.jump is None and tile.slip is None
    if kind in ("wall", "cliff") or (
        kind == "floor" and plain and symbol in ("", ".", "_", "F", "f", "0", "-")
    ):
        return Tile(kind, "", tile.colour)
    return Tile(kind, "S" if kind == "start" else symbol, tile.colour)
