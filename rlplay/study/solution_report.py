"""An exact solution as JSON, or for people to read: a map for a grid, and otherwise a table."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rlplay.study.pieces import in_pieces
from rlplay.study.tables import action_values, best_actions, state_values
from rlplay.text import counted, number, one_line
from rlplay.worlds.grid import GridWorld
from rlplay.worlds.solver import Solution
from rlplay.worlds.world import World

MAX_MAP_SIDE = 100
MAX_ROWS = 500
_TILE_STYLES = {"start": "bold", "goal": "bold green", "hole": "bold red", "cliff": "red"}


def json_pieces(world: World, solution: Solution, gamma: float) -> Iterator[bytes]:
    tables: dict[str, Callable[[slice], object]] = {
        "v": partial(state_values, world, solution.v),
        "q": partial(action_values, world, solution.q),
        "policy": partial(best_actions, world, solution.best),
    }
    return in_pieces({"gamma": gamma, "start_value": solution.start_value}, tables, world.n_states)


def print_solution(world: World, solution: Solution, gamma: float, policy: str, sweeps: int | None) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    what = "optimal values" if policy == "optimal" else "values of the random policy"
    if sweeps is not None:
        what += f" after {counted(sweeps, 'sweep')}"
    facts = f" · {what} · γ {number(gamma, 12)} · {counted(world.n_states, 'state')}\n"
    console.print(Text.assemble((one_line(world.name), "bold"), facts))

    v = solution.v[: world.n_states]
    live = ~world.terminal
    if isinstance(world, GridWorld) and max(world.cells.shape) <= MAX_MAP_SIDE:
        console.print(policy_map(world, solution, console.width), soft_wrap=True)
    elif np.count_nonzero(live) <= MAX_ROWS and not isinstance(world, GridWorld):
        console.print(_table(world, solution))
    else:
        console.print("Too large to list here; --json gives every value.")
        if len(finite := v[live & np.isfinite(v)]):
            console.print(f"Values run from {number(finite.min(), 6)} to {number(finite.max(), 6)}.")

    console.print(Text.assemble("\nValue at the start: ", (number(solution.start_value, 6), "bold")))
    if policy != "optimal" or sweeps is not None:
        console.print("The actions shown are the greedy ones for these values.")
    for count, meaning in (
        (np.isneginf(v).sum(), "-∞: the episode may never end, and the losses add up without bound"),
        (np.isposinf(v).sum(), "∞: a loop pays for ever"),
        (np.isnan(v).sum(), "nan: the sum of rewards never settles"),
    ):
        if count:
            console.print(f"{counted(int(count), 'state')} with value {meaning}. Try -s gamma=0.99.")


def policy_map(world: GridWorld, solution: Solution, screen_width: int) -> Text:
    """Two lines a row: the tile and the best moves, above the value."""
    cells = [[_cell(world, solution, row, column) for column in range(world.cells.shape[1])]
             for row in range(world.cells.shape[0])]  # fmt: skip
    width = 1 + max(4, *(line.cell_len for row in cells for cell in row if cell for line in cell))
    if (width + 1) * len(cells[0]) <= screen_width:
        width += 1
    lines = []
    for row in cells:
        for part in range(2):
            pieces = [cell[part] if cell else Text("█" * width, "dim") for cell in row]
            for piece in pieces:
                piece.align("center", width)
            lines.append(Text().join(pieces))
            lines[-1].rstrip()
    return Text("\n").join(lines)


def _cell(world: GridWorld, solution: Solution, row: int, column: int) -> tuple[Text, Text] | None:
    tile, state = world.tiles[world.cells[row, column]], world.states[row, column]
    if tile.kind == "wall":
        return None
    name = Text.assemble((one_line(tile.text), _TILE_STYLES.get(tile.kind, "bold")))
    if state < 0 or world.terminal[state] or tile.kind == "cliff":
        return name, Text()
    if math.isfinite(solution.v[state]):
        name.append("".join(np.array(world.action_symbols)[solution.best[state]]), "blue")
    return name, Text(number(solution.v[state], 3))


def _table(world: World, solution: Solution) -> Table:
    choices = len(world.actions) > 1
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("state", overflow="fold")
    table.add_column("value", justify="right", no_wrap=True)
    if choices:
        table.add_column("best", style="blue", overflow="fold")
        table.add_column("the other actions' values", overflow="fold")
    for state in np.flatnonzero(~world.terminal).tolist():
        label, title = world.label(state), world.title(state)
        row = [label if title == label else f"{label}  {title}", number(solution.v[state], 6)]
        if choices:
            q, best = solution.q[state], solution.best[state]
            others = sorted(np.flatnonzero(world.legal[state] & ~best), key=lambda action: -q[action])
            row.append(", ".join(world.action_names[action] for action in np.flatnonzero(best)))
            row.append(", ".join(f"{world.action_names[action]} {number(q[action])}" for action in others))
        table.add_row(*(Text(one_line(text)) for text in row))
    return table
