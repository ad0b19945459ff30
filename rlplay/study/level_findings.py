"""What is wrong with a world itself, before anything learns in it."""

from collections.abc import Iterator

import numpy as np

from rlplay.arrays import Bools
from rlplay.study.finding import Finding, Severity, gravest_first
from rlplay.text import counted, one_line
from rlplay.worlds.grid import GridWorld
from rlplay.worlds.model import Model
from rlplay.worlds.reachability import can_finish, reachable
from rlplay.worlds.solver import Solution
from rlplay.worlds.world import World


def level_findings(world: World, solution: Solution | None) -> list[Finding]:
    """The gravest first. `solution` is the optimal one for the world's own gamma, if it is known."""
    if world.model is None:
        return []
    visited = reachable(world.model)
    findings = [
        *_unreachable_goals(world, visited),
        *(_unbounded_values(world, solution, visited) if solution else ()),
        *_endless_states(world, world.model, solution, visited),
        *_nothing_to_learn(world, world.model, visited),
    ]
    return gravest_first(findings)


def _listed(world: World, chosen: Bools) -> str:
    states = np.flatnonzero(chosen[: world.n_states])
    names = ", ".join(one_line(world.title(int(state)))[:30] for state in states[:4])
    return names if len(states) <= 4 else f"{names} and {len(states) - 4:,} more"


def _goals(world: World) -> Bools:
    """[state]: on a map, a goal or a payoff that isn't negative; elsewhere, any ending."""
    if not isinstance(world, GridWorld):
        return world.terminal if world.kind == "graph" else np.zeros(world.n_states, np.bool_)
    is_goal = np.array([tile.kind == "goal" for tile in world.tiles])
    return np.asarray(is_goal[world.cells[world.states >= 0]])


def _unreachable_goals(world: World, visited: Bools) -> Iterator[Finding]:
    stages = [("", world, visited)] + [
        (f"From step {step:,}, ", later, reachable(later.model))
        for step, later in world.changes
        if later.model
    ]
    found = [_goals(stage) & seen[: world.n_states] for _, stage, seen in stages]
    # A door that opens later, or closes, may be the point of the level.
    severity: Severity = "warning" if any(goals.any() for goals in found) else "error"
    noun, cure = ("goal", "Open a way") if world.kind == "grid" else ("ending", "Add a transition")
    for (when, stage, _), reached in zip(stages, found, strict=True):
        if (missed := _goals(stage) & ~reached).any():
            which = f"the {noun}{'s' if missed.sum() > 1 else ''} at {_listed(world, missed)}"
            message = f"{when}{'no' if when else 'No'} route leads from the start to {which}. {cure} there."
            yield Finding("unreachable-goal", severity, message)


def _unbounded_values(world: World, solution: Solution, visited: Bools) -> Iterator[Finding]:
    for states, what in (
        (solution.v == np.inf, "A loop pays more than it costs, so the return grows without bound from"),
        (np.isnan(solution.v), "Rewards go on for ever without settling, so the return is undefined from"),
    ):
        if states.any():
            matters = bool((states & visited).any())
            where = _listed(world, states & visited if matters else states)
            message = f"{what} {where}. Set gamma below 1, or make the loop cost something."
            yield Finding("values-diverge", "error" if matters else "warning", message)


def _endless_states(
    world: World, model: Model, solution: Solution | None, visited: Bools
) -> Iterator[Finding]:
    stuck = ~can_finish(model)
    trapped = stuck & visited
    if not trapped.any():
        if stuck.any() and world.gamma == 1:
            message = f"No episode could end from {_listed(world, stuck)}, but none gets there either."
            yield Finding("never-ends", "note", message)
        return
    everywhere = np.array_equal(trapped, visited)
    where = "" if everywhere else f" from {counted(int(trapped.sum()), 'state')}: {_listed(world, trapped)}"
    if world.gamma == 1:
        falls = bool(solution and (solution.v[trapped] == -np.inf).any())
        result = " With gamma 1 the return falls without bound." if falls else ""
        bounded = np.isfinite(solution.start_value) if solution else not everywhere
        severity: Severity = "warning" if bounded else "error"
        yield Finding(
            "never-ends", severity, f"No episode can end{where}.{result} Add a way out, or set gamma below 1."
        )
    else:
        message = (
            f"No episode can end{where}. Only the time limit stops one, and the discount keeps values finite."
        )
        yield Finding("never-ends", "note" if everywhere else "warning", message)


def _nothing_to_learn(world: World, model: Model, visited: Bools) -> Iterator[Finding]:
    pays = model.reward[visited[model.pair // model.n_actions]].any()
    if not pays and not any(later.model and later.model.reward.any() for _, later in world.changes):
        message = (
            "Every reward within reach is 0 on average, so there is nothing to learn. Make something pay."
        )
        yield Finding("no-reward", "warning", message)
