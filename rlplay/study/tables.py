"""Values by label, as JSON gives them."""

from rlplay.arrays import Bools, Floats
from rlplay.text import finite_or_none
from rlplay.worlds.world import World


def state_values(world: World, v: Floats) -> dict[str, float | None]:
    rows = zip(world.terminal.tolist(), v[: world.n_states].tolist(), strict=True)
    return {
        world.label(state): 0.0 if terminal else finite_or_none(value)
        for state, (terminal, value) in enumerate(rows)
    }


def action_values(world: World, q: Floats) -> dict[str, dict[str, float | None]]:
    """Legal actions only. A terminal state has 0 for each move, but a graph level's has no actions at all."""
    moves = [] if world.kind == "graph" else [action for action in world.actions if action != "exit"]
    rows = zip(world.terminal.tolist(), world.legal.tolist(), q[: world.n_states].tolist(), strict=True)
    table: dict[str, dict[str, float | None]] = {}
    for state, (terminal, legal, values) in enumerate(rows):
        entries = zip(world.actions, legal, values, strict=True)
        table[world.label(state)] = (
            dict.fromkeys(moves, 0.0)
            if terminal
            else {action: finite_or_none(value) for action, allowed, value in entries if allowed}
        )
    return table


def best_actions(world: World, best: Bools) -> dict[str, list[str]]:
    return {
        world.label(state): [action for action, is_best in zip(world.actions, row, strict=True) if is_best]
        for state, row in enumerate(best[: world.n_states].tolist())
    }
