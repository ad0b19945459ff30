"""The exact value of one policy: the solution of v = r + γ·P·v."""

import numpy as np

from rlplay.arrays import Floats, Ints
from rlplay.worlds.solving.links import Links

# Up to here NumPy's dense algebra takes less time than importing SciPy's sparse kind.
SMALL = 512


def evaluate(links: Links, policy: Ints, gamma: float, rewards: Floats) -> Floats:
    """Values[state, k] for rewards[state, k]. With gamma 1 the policy must be sure to end."""
    followed = links.action == policy[links.source]
    source, target, chance = links.source[followed], links.target[followed], links.probability[followed]
    n = links.n_states
    ending = links.ending[np.arange(n), policy]
    if np.all(chance == 1) and not ending[source].any() and np.all(np.diff(source) > 0):
        return _by_doubling(source, target, gamma, rewards)

    moves = source != target
    source, target, chance = source[moves], target[moves], chance[moves]
    # Summing the chances of leaving keeps the digits that 1 - (the chance of staying) would lose.
    leaving = np.bincount(source, chance, n) + ending
    entries = np.concatenate((1 - gamma + gamma * leaving, -gamma * chance))
    places = np.concatenate((np.arange(n), source)), np.concatenate((np.arange(n), target))
    try:
        return (_dense if n <= SMALL else _sparse)(entries, places, rewards)
    except (np.linalg.LinAlgError, RuntimeError):
        # The chance of ending is too small for floating point to tell from none.
        return np.full(rewards.shape, np.nan)


def _by_doubling(source: Ints, target: Ints, gamma: float, rewards: Floats) -> Floats:
    """Without chance, each round looks twice as far along the path as the one before."""
    ahead, weight, values = np.arange(len(rewards)), np.zeros(len(rewards)), rewards.copy()
    ahead[source], weight[source] = target, gamma
    while weight.any():
        values += weight[:, None] * values.take(ahead, axis=0)
        weight *= weight[ahead]
        ahead = ahead[ahead]
    return values


# Neither of these exchanges rows. That keeps a tiny value accurate beside huge ones, and 0 exactly 0.


def _dense(entries: Floats, places: tuple[Ints, Ints], rewards: Floats) -> Floats:
    matrix = np.zeros((len(rewards),) * 2)
    np.add.at(matrix, places, entries)
    return np.asarray(np.linalg.inv(matrix.T).T @ rewards)


def _sparse(entries: Floats, places: tuple[Ints, Ints], rewards: Floats) -> Floats:
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    matrix = csc_array((entries, places), shape=(len(rewards),) * 2)
    factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return np.asarray(factors.solve(rewards))
