"""From a grid level that has no faults to its world."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rlplay.arrays import Bools, Floats, Ints
from rlplay.levelfile.level import GridLevel, TileRule
from rlplay.levelfile.limits import MAX_CELLS, MAX_OUTCOMES, TooLarge, too_many
from rlplay.levelfile.meaning import Family, family_of, jump_target, rules_of, tile_of
from rlplay.levelfile.movement import MOVES, Terrain, sides
from rlplay.text import one_line, printable
from rlplay.worlds.grid import GridWorld, Tile
from rlplay.worlds.model import Model
from rlplay.worlds.world import MAX_STATES, Change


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
        self.jumps = self.each(lambda tile: tile.jump is not None)
        step_reward = self.rules.step_reward
        self.pays = self.each(lambda tile: step_reward if tile.reward is None else tile.reward, np.float64)
        pays_on_leaving = self.jumps | (self.ends & (self.rules.payoff == "exit"))
        self.entry_reward = np.where(pays_on_leaving, step_reward, self.pays)

    def each(self, fact: Callable[[TileRule], Any], dtype: DTypeLike = np.bool_) -> NDArray[Any]:
        """[cell]: a fact about its tile."""
        return np.array([fact(tile) for tile in self.tiles], dtype)[self.map.cells.ravel()]

    def holding(self, symbol: str) -> Ints:
        return np.flatnonzero(self.map.cells == jump_target(symbol, self.map.symbols))


class Outcomes(NamedTuple):
    pair: Ints
    slipped: Bools
    probability: Floats
    reward: Floats
    target: Ints  # a cell


def _within(count: int, noun: str, limit: int) -> None:
    if count > limit:
        raise TooLarge(too_many(count, noun, limit))


def _outcomes(layout: Layout, cell: Ints, actions: tuple[str, ...], room: int) -> Outcomes:
    """Fills a table of [state, action, way the move can go], then keeps the entries that can happen."""
    rules, ends = layout.rules, layout.ends[cell]
    slip = layout.each(lambda tile: rules.slip if tile.slip is None else tile.slip, np.float64)[cell]
    slip[layout.jumps[cell]] = 0
    ways = 3 if slip.any() else 1
    shape = (len(cell), len(actions), ways)
    _within(math.prod(shape), "outcomes", room)

    probability, reward, target = np.zeros(shape), np.zeros(shape), np.zeros(shape, np.int32)
    terrain = Terrain(layout.walls.reshape(layout.map.cells.shape), rules.wind)
    landings = {move: terrain.landing(cell, move) for move in actions[: rules.moves]}
    for action, move in enumerate(landings):
        veer = slip * (move != "stay")
        for way, direction in enumerate((move, *sides(move, rules.moves))[:ways]):
            landed, blocked = landings[direction]
            probability[:, action, way] = (veer / 2 if way else 1 - veer) * ~ends
            target[:, action, way] = landed
            reward[:, action, way] = np.where(blocked, rules.bump_reward, layout.entry_reward[landed])
    if rules.payoff == "exit":
        probability[:, -1, 0], target[:, -1, 0], reward[:, -1, 0] = ends, cell, layout.pays[cell]

    entry = np.flatnonzero(probability).astype(np.int32)
    return Outcomes(
        entry // ways, entry % ways > 0, probability.take(entry), reward.take(entry), target.take(entry)
    )


def _sent_on(outcomes: Outcomes, layout: Layout, source: Ints, room: int) -> Outcomes:
    """Applies cliffs and jumps. Each sends the agent to any of a group of cells, so an outcome may split."""
    symbols = dict.fromkeys(tile.jump for tile in layout.tiles if tile.jump is not None)
    groups = [layout.starts, *map(layout.holding, symbols)]
    numbers: dict[str | None, int] = {symbol: i for i, symbol in enumerate(symbols, 1)}
    jump = layout.each(lambda tile: numbers.get(tile.jump, 0), np.int32)[source]
    group = np.where(jump > 0, jump, np.where(layout.cliffs[outcomes.target], 0, -1))
    sizes = np.array([*map(len, groups), 1])
    copies = sizes[group]
    _within(int(copies.sum()), "outcomes", room)

    original = np.repeat(np.arange(len(group), dtype=np.int32), copies)
    split = Outcomes._make(column[original] for column in outcomes)
    sent = np.flatnonzero(group[original] >= 0)
    parent = original[sent]
    member = sent - np.searchsorted(original, parent)
    split.probability[sent] /= copies[parent]
    split.target[sent] = np.concatenate(groups)[(np.cumsum(sizes) - sizes)[group[parent]] + member]

    jumped = sent[group[parent] > 0]
    left = source[original[jumped]]
    priced = layout.each(lambda tile: tile.reward is not None)[left]
    split.reward[jumped] = np.where(priced, layout.pays[left], layout.entry_reward[split.target[jumped]])
    return split


def _model(layout: Layout, is_state: Bools, actions: tuple[str, ...], room: int) -> Model:
    cell = np.flatnonzero(is_state).astype(np.int32)
    outcomes = _outcomes(layout, cell, actions, room)
    if layout.cliffs.any() or layout.jumps.any():
        outcomes = _sent_on(outcomes, layout, cell[outcomes.pair // len(actions)], room)
    state_of = np.cumsum(is_state, dtype=np.int32) - 1
    start = np.zeros(len(cell))
    start[state_of[layout.starts]] = 1 / len(layout.starts)
    exits = layout.rules.payoff == "exit"
    return Model(
        n_states=len(cell),
        n_actions=len(actions),
        pair=outcomes.pair,
        probability=outcomes.probability,
        next_state=state_of[outcomes.target],
        reward=outcomes.reward,
        terminated=outcomes.pair % len(actions) == len(actions) - 1
        if exits
        else layout.ends[outcomes.target],
        slipped=outcomes.slipped,
        start=start,
    )


def build_world(level: GridLevel) -> GridWorld:
    """Raises `TooLarge`, before the work that would be too much."""
    stages = len(level.changes) + 1
    _within(level.map.cells.size * stages, "cells" if stages == 1 else "cells over all changes", MAX_CELLS)
    family = family_of(level)
    layouts = [Layout(stage, family) for stage in level.stages()]
    # Every stage has the same states: the cells that are neither wall nor cliff at some time.
    is_state = np.logical_or.reduce([~(layout.walls | layout.cliffs) for layout in layouts])
    _within(int(np.count_nonzero(is_state)), "states", MAX_STATES)
    states = np.where(is_state, np.cumsum(is_state, dtype=np.int32) - 1, -1).reshape(level.map.cells.shape)
    actions = tuple(MOVES)[: max(layout.rules.moves for layout in layouts)]
    if any(layout.rules.payoff == "exit" for layout in layouts):
        actions += ("exit",)
    first, *later = (
        GridWorld(
            name=one_line(level.name),
            description=printable(level.description),
            gamma=layout.rules.gamma,
            max_steps=layout.rules.max_steps,
            wind=layout.rules.wind,
            model=_model(layout, is_state, actions, MAX_OUTCOMES // stages),
            actions=actions,
            tiles=list(map(drawn, layout.map.symbols, layout.tiles)),
            cells=layout.map.cells,
            states=states,
        )
        for layout in layouts
    )
    steps = (change.step for change in level.changes)
    return replace(first, changes=tuple(map(Change, steps, later)))


def drawn(symbol: str, tile: TileRule) -> Tile:
    kind = tile.kind or "floor"
    plain = tile.reward is None and tile.jump is None and tile.slip is None
    if kind in ("wall", "cliff") or (
        kind == "floor" and plain and symbol in ("", ".", "_", "F", "f", "0", "-")
    ):
        return Tile(kind, "", tile.colour)
    return Tile(kind, "S" if kind == "start" else one_line(symbol), tile.colour)
