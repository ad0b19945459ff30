"""A model reduced to what values depend on: expected rewards, and where each action can lead."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlplay.arrays import Bools, Floats, Ints
from rlplay.worlds.model import Model

STOP = -1


def any_action(allowed: Bools) -> Bools:
    return np.asarray(allowed.any(axis=1))


def _runs(first: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The indices first[c] up to first[c + 1] for each chosen c in turn, and how many each has."""
    counts = first[chosen + 1] - first[chosen]
    shifts = np.repeat(first[chosen] - (np.cumsum(counts) - counts), counts)
    return shifts + np.arange(len(shifts)), counts


def _firsts(keys: Ints, n_keys: int) -> Ints:
    return np.concatenate(([0], np.cumsum(np.bincount(keys, minlength=n_keys))))


@dataclass(frozen=True, eq=False)
class Links:
    """A link is an outcome after which the episode goes on. They are sorted by source.

    Each state has one more action than in the model, `STOP`, which ends the episode for nothing.
    Only terminal states offer it at first; the solver offers it wherever one can linger for free.
    """

    reward: Floats  # [state, action]: expected; -inf where the action is not on offer
    ending: Floats  # [state, action]: the chance that the episode ends
    source: Ints
    action: Ints
    target: Ints
    probability: Floats

    @property
    def n_states(self) -> int:
        return len(self.reward)

    @cached_property
    def _first_out(self) -> Ints:
        return _firsts(self.source, self.n_states)

    @cached_property
    def by_target(self) -> Ints:
        return np.argsort(self.target, kind="stable").astype(np.int32)

    @cached_property
    def _first_in(self) -> Ints:
        return _firsts(self.target, self.n_states)

    def into(self, states: Ints) -> Ints:
        return self.by_target[_runs(self._first_in, states)[0]]

    def expected(self, values: Floats, states: Ints | None = None) -> Floats:
        """[state, action]: the mean of `values` one step on, for these states or for all."""
        width = self.reward.shape[1]
        if states is None:
            rows, pairs = self.n_states, self.source.astype(np.intp) * width + self.action
            terms = self.probability * values[self.target]
        else:
            chosen, counts = _runs(self._first_out, states)
            rows = len(states)
            pairs = np.repeat(np.arange(0, rows * width, width), counts) + self.action[chosen]
            terms = self.probability[chosen] * values[self.target[chosen]]
        return np.bincount(pairs, terms, rows * width).astype(np.float64, copy=False).reshape(rows, width)

    def risking(self, states: Bools) -> Bools:
        """[state, action]: it can lead to one of `states`."""
        risky = np.zeros(self.reward.shape, np.bool_)
        hits = states[self.target]
        risky[self.source[hits], self.action[hits]] = True
        return risky


def links_of(model: Model, policy: Floats | None = None) -> Links:
    """With a policy's probabilities[state, action], each state has one action: to follow it."""
    terminal = ~any_action(model.available)
    source, action = np.divmod(model.pair.astype(np.int32), np.int32(model.n_actions))
    probability, offered = model.probability, model.available
    if policy is not None:
        probability = probability * policy[source, action]
        action, offered = np.zeros_like(action), ~terminal[:, None]
    offered = np.column_stack((offered, terminal))
    pairs = source.astype(np.intp) * offered.shape[1] + action

    def total(terms: Floats) -> Floats:
        return np.bincount(pairs, terms, offered.size).astype(np.float64, copy=False).reshape(offered.shape)

    reward = total(probability * model.reward)
    # Rewards that cancel must give exactly 0: in a loop, rounding error would add up to infinity.
    reward[np.abs(reward) <= 1e-15 * total(probability * np.abs(model.reward))] = 0.0
    reward[~offered] = -np.inf
    ends = model.terminated | terminal[model.next_state]
    ending = total(probability * ends)
    ending[:, STOP] = 1.0
    kept = ~ends & (probability > 0)
    return Links(
        reward, ending, source[kept], action[kept], model.next_state[kept].astype(np.int32), probability[kept]
    )
