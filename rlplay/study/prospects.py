"""What a world's model says a learner can expect, which tells bad luck from a fault."""

import numpy as np

from rlplay.arrays import Bools
from rlplay.worlds.model import Model

MOST_MOVES = 2000
MOST_BACKUPS = 20_000_000


def steps_to_reward(model: Model, max_steps: int) -> float:
    """How many steps random play takes to be paid, on average. Very long episodes are taken as cut short."""
    source = model.pair // model.n_actions
    chance = model.probability / model.available.sum(axis=1)[source]
    pays = (model.reward != 0) | (model.reward_sd is not None and model.reward_sd > 0)
    goes_on = ~pays & ~model.terminated
    here, steps, paid = model.start, 0.0, 0.0
    for _ in range(min(max_steps, MOST_MOVES, MOST_BACKUPS // len(source) + 1)):
        flow = here[source] * chance
        steps, paid = steps + float(flow.sum()), paid + float(flow[pays].sum())
        here = np.bincount(model.next_state, flow * goes_on, model.n_states).astype(np.float64)
    return steps / paid if paid else np.inf


def shortest_episode(model: Model, allowed: Bools | None = None) -> float:
    """The fewest steps from a start to an ending, by the `allowed` [state, action] pairs. May be infinite."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import dijkstra

    used = np.ones(len(model.pair), np.bool_) if allowed is None else allowed.ravel()[model.pair]
    end = model.n_states
    links = (model.pair // model.n_actions)[used], np.where(model.terminated, end, model.next_state)[used]
    graph = csr_matrix((np.ones(len(links[0])), links), shape=(end + 1, end + 1))
    return float(dijkstra(graph, indices=np.flatnonzero(model.start), unweighted=True, min_only=True)[end])
