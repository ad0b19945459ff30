"""Values by label, as JSON gives them. `part` picks some states, for writing a huge table in pieces."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

from rlplay.arrays import Bools, Floats, Records
from rlplay.text import finite_or_none
from rlplay.worlds.world import World

_ALL = slice(None)


def _rows(world: World, part: slice, *columns: Records) -> Iterator[tuple[Any, ...]]:
    """A state's label and its entry in each column, leaving out a model's hidden states."""
    named = world.named[part]
    labels = map(world.label, compress(range(world.n_states)[part], named))
    return zip(labels, *(column[: world.n_states][part][named].tolist() for column in columns), strict=True)


def state_values(world: World, v: Floats, part: slice = _ALL) -> dict[str, float | None]:
    rows = _rows(world, part, world.terminal, v)
    return {label: 0.0 if terminal else finite_or_none(value) for label, terminal, value in rows}


def action_values(world: World, q: Floats, part: slice = _ALL) -> dict[str, dict[str, float | None]]:
    """Legal actions only. A terminal state has 0 for each move, but a graph level's has no actions at all."""
    moves = [] if world.kind == "graph" else [action for action in world.actions if action != "exit"]
    return {
        label: dict.fromkeys(moves, 0.0)
        if terminal
        else dict(compress(zip(world.actions, map(finite_or_none, values), strict=True), legal))
        for label, terminal, legal, values in _rows(world, part, world.terminal, world.legal, q)
    }


def best_actions(world: World, best: Bools, part: slice = _ALL) -> dict[str, list[str]]:
    return {label: list(compress(world.actions, row)) for label, row in _rows(world, part, best)}
