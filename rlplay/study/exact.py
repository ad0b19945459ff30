"""The exact answers that a learner is held against."""

from dataclasses import dataclass

import numpy as np

from rlplay.arrays import Bools, Floats, Ints
from rlplay.worlds.reachability import reachable
from rlplay.worlds.solver import solve
from rlplay.worlds.world import World

# Past this many backups, the optimum's return is found without the time limit.
MOST_BACKUPS = 20_000_000
# Past this many outcomes, a world where moves are uncertain takes minutes and gigabytes to solve.
MOST_UNCERTAIN_OUTCOMES = 300_000


def worth_solving(world: World) -> bool:
    """Whether to solve it unasked."""
    model = world.model
    return bool(model and (len(model.pair) <= MOST_UNCERTAIN_OUTCOMES or model.one_outcome_each))


@dataclass(frozen=True, eq=False)
class Exact:
    q: Floats
    best: Bools
    matters: Bools  # [state]: it can be reached, and there is something to do there
    optimal_return: float  # of the optimal policy: undiscounted, like the learning curve

    def rms_error(self, states: Ints, q: Floats) -> Floats:
        """Of Q given as [..., state, action]."""
        known = np.isfinite(self.q[states]) & self.matters[states, None]
        with np.errstate(all="ignore"):
            squares = (q[..., known] - self.q[states][known]) ** 2
            return np.asarray(np.sqrt(squares.sum(axis=-1) / known.sum()))

    def optimal_share(self, states: Ints, q: Floats) -> float:
        """In how many of the states every greedy action is an optimal one."""
        greedy = q == q.max(axis=1, keepdims=True)
        right = ~(greedy & ~self.best[states]).any(axis=1) & greedy.any(axis=1)
        return float(right[self.matters[states]].sum() / max(1, self.matters[states].sum()))


def exact(world: World, gamma: float, max_steps: int) -> Exact:
    model, count = world.model, world.n_states
    assert model
    solution = solve(model, gamma)
    policy = solution.best / np.maximum(solution.best.sum(axis=1, keepdims=True), 1)
    if max_steps <= 2000 and max_steps * len(model.pair) <= MOST_BACKUPS:
        optimal_return = solve(model, 1.0, policy, max_steps).start_value
    else:
        optimal_return = solution.start_value if gamma == 1 else solve(model, 1.0, policy).start_value
    return Exact(
        solution.q[:count], solution.best[:count], reachable(model)[:count] & ~world.terminal, optimal_return
    )
