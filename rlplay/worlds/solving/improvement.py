"""Policy iteration (Sutton & Barto, section 4.3), with sweeps between evaluations to carry news far."""

from typing import NamedTuple

import numpy as np

from rlplay.arrays import Bools, Floats, Ints
from rlplay.worlds.solving.evaluation import SMALL, evaluate
from rlplay.worlds.solving.links import Links
from rlplay.worlds.solving.paths import can_end, cheapest_way_out

ROUNDING = 1e-13  # a gain below this share of the rewards involved may be rounding error
CLEAR_GAIN = 1e-11  # what it takes before a value is called infinite

# The sweeps after an evaluation get about as much time as it took. Work is counted in states looked at.
_WORK_PER_STATE = 20
_WORK_PER_SWEEP = 200


class Optimum(NamedTuple):
    v: Floats
    scale: Floats  # [state]: the value if no reward cancelled another, which tells how large rounding can be
    looping: Bools  # [state]: with gamma 1, it can beat every ending by going round for ever


def optimise(links: Links, reward: Floats, gamma: float, seek_loops: bool = False) -> Optimum:
    """The best policy among the actions whose `reward` is above -inf. With gamma 1, the best that ends.

    With `seek_loops`, it returns as soon as going round for ever beats that.
    """
    tolerance = CLEAR_GAIN if seek_loops else ROUNDING
    states = np.arange(links.n_states)
    needs_guess = gamma == 1 or links.n_states > SMALL
    policy = cheapest_way_out(links, reward) if needs_guess else reward.argmax(axis=1)
    looping = np.zeros(links.n_states, np.bool_)
    before = np.full(links.n_states, -np.inf)
    while True:
        earned = reward[states, policy]
        v, scale = evaluate(links, policy, gamma, np.column_stack((earned, np.abs(earned)))).T.copy()
        if not np.any(v > before + tolerance * scale):
            return Optimum(v, scale, looping)
        margin = tolerance * (np.abs(reward) + links.expected(scale) + scale[:, None])
        better = _improved(links, reward, gamma, policy.copy(), v.copy(), margin, tolerance)
        if gamma == 1 and np.any(better != policy):
            # Each change was a strict gain, so a loop that they have closed earns something on every round.
            endless = ~can_end(links, better[:, None] == np.arange(reward.shape[1]))
            if seek_loops and endless.any():
                return Optimum(v, scale, endless)
            better[endless] = policy[endless]
        if np.array_equal(better, policy):
            return Optimum(v, scale, looping)
        policy, before = better, np.maximum(before, v)


def _improved(
    links: Links, reward: Floats, gamma: float, policy: Ints, v: Floats, margin: Floats, tolerance: float
) -> Ints:
    """Value iteration from the policy's own values, on just the states whose successors have gained."""
    work_left = _WORK_PER_STATE * (links.n_states + _WORK_PER_SWEEP)
    states = np.arange(links.n_states)
    while len(states) and work_left > 0:
        work_left -= len(states) + _WORK_PER_SWEEP
        crowded = 3 * len(states) > links.n_states
        if crowded:
            states = np.arange(links.n_states)
        q = links.expected(v, None if crowded else states)
        q *= gamma
        q += reward if crowded else reward[states]
        choice = q.argmax(axis=1)
        best = q[np.arange(len(states)), choice]
        gained = best - v[states] > np.maximum(margin[states, choice], tolerance * np.abs(best))
        states = states[gained]
        v[states], policy[states] = best[gained], choice[gained]
        if 3 * len(states) <= links.n_states:
            states = np.unique(links.source[links.into(states)])
    return policy
