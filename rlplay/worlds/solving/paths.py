"""Searches through the links. `allowed` is always bools[state, action]."""

from typing import Any

import numpy as np

from rlplay.arrays import Bools, Floats, Ints
from rlplay.worlds.solving.links import Links, any_action


def _graph(tails: Ints, heads: Ints, costs: Floats, entry_costs: Floats) -> Any:
    """Edges sorted by tail, and one more node, the last, leading to each state of finite entry cost."""
    from scipy.sparse import csr_array

    entries = np.flatnonzero(entry_costs < np.inf)
    counts = np.bincount(tails, minlength=len(entry_costs))
    first = np.cumsum(np.concatenate(([0], counts, [len(entries)])), dtype=np.int32)
    edges = np.concatenate((costs, entry_costs[entries])), np.concatenate((heads, entries), dtype=np.int32)
    return csr_array((*edges, first), shape=(len(entry_costs) + 1,) * 2)


def spread(tails: Ints, heads: Ints, seeds: Bools) -> Bools:
    """The states that edges, sorted by tail, lead to from `seeds`, and those too."""
    from scipy.sparse.csgraph import breadth_first_order

    graph = _graph(tails, heads, np.ones(len(tails)), np.where(seeds, 1.0, np.inf))
    found = np.zeros(len(seeds) + 1, np.bool_)
    found[breadth_first_order(graph, len(seeds), return_predecessors=False)] = True
    return found[:-1]


def _backwards(links: Links, allowed: Bools) -> Ints:
    return links.by_target[allowed[links.source, links.action][links.by_target]]


def can_reach(links: Links, allowed: Bools, goals: Bools) -> Bools:
    """[state]: there is some chance of getting to one of `goals`."""
    if not goals.any():
        return goals
    used = _backwards(links, allowed)
    return spread(links.target[used], links.source[used], goals)


def can_end(links: Links, allowed: Bools) -> Bools:
    return can_reach(links, allowed, any_action(allowed & (links.ending > 0)))


def sustainable(links: Links, allowed: Bools) -> Bools:
    """[state, action]: the allowed actions after which there is always another, or else the end."""
    allowed = allowed & ~links.risking(~any_action(allowed))
    stranded: Ints = np.flatnonzero(~any_action(allowed))
    while len(stranded):
        into = links.into(stranded)
        into = into[allowed[links.source[into], links.action[into]]]
        allowed[links.source[into], links.action[into]] = False
        affected = np.unique(links.source[into])
        stranded = affected[~allowed[affected].any(axis=1)]
    return allowed


def sure_to_end(links: Links, allowed: Bools) -> Bools:
    """[state, action]: the allowed actions after which the episode can be ended with probability 1."""
    while True:
        allowed = sustainable(links, allowed)
        hopeless = any_action(allowed) & ~can_end(links, allowed)
        if not hopeless.any():
            return allowed
        allowed[hopeless] = False


def cheapest_way_out(links: Links, reward: Floats) -> Ints:
    """[state]: a policy that heads for an ending, wherever there is one.

    It is optimal without chance, discount or positive rewards on the way; otherwise, a good first guess.
    """
    from scipy.sparse.csgraph import dijkstra

    allowed = reward > -np.inf
    exits = allowed & (links.ending > 0)
    if not exits.any():
        return np.asarray(reward.argmax(axis=1))
    # A little for every step, so that of two equal ways the shorter wins.
    toll = 1e-9 * (np.max(np.abs(reward), where=allowed, initial=0.0) or 1.0)
    cost = np.where(exits, reward[exits].max() - reward, np.maximum(-reward, 0.0)) + toll
    used = _backwards(links, allowed)
    sources, actions = links.source[used], links.action[used]
    step_costs = (np.maximum(-reward[sources, actions], 0.0) + toll) / np.maximum(
        links.probability[used], 1e-6
    )
    graph = _graph(links.target[used], sources, step_costs, np.where(exits, cost, np.inf).min(axis=1))
    del used, sources, actions, step_costs
    distance, onward, _ = dijkstra(graph, indices=[links.n_states], return_predecessors=True, min_only=True)
    del graph

    # Only actions that can follow the path count: then the policy is sure to end where any policy is.
    useful = exits & (onward[:-1, None] == links.n_states)
    follows = links.target == onward[links.source]
    useful[links.source[follows], links.action[follows]] = True
    cost += links.expected(np.where(np.isfinite(distance), distance, 0.0))
    cost[~(useful & allowed)] = np.inf
    policy: Ints = np.where(np.isfinite(distance[:-1]), cost.argmin(axis=1), reward.argmax(axis=1))
    return policy
