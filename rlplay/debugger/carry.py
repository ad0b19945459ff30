"""Carrying what an agent has learned into a world that has changed."""

from itertools import pairwise
from typing import Any

import numpy as np

from rlplay.arrays import Bools, Ints, Records
from rlplay.engine.tally import Tally
from rlplay.events import NONE
from rlplay.parts.buffer import Buffer
from rlplay.parts.qnetwork import QNetwork
from rlplay.parts.values import QTable, initial_values
from rlplay.worlds.world import Dynamics, World


def _usable(world: World) -> Bools:
    return np.asarray(world.legal & ~world.terminal[:, None])


def _has_target(rows: Records, terminal: Bools) -> Bools:
    """A move into what is now an ending has no next action to take a value from."""
    return np.asarray(rows["terminated"] | ~terminal[rows["next_state"]])


def _refill(buffer: Buffer, source: Buffer, slots: Ints) -> None:
    buffer.rows[: len(slots)] = source.rows[slots]
    buffer.observations[: len(slots)] = source.observations[slots]
    buffer.added[0] = len(slots)


def into_changed_world(
    dynamics: Dynamics, agent: Any, tally: Tally, old: World, new: World, q0: float
) -> None:
    """A timed change: the states are the same, but not always what can be done in them."""
    usable, place = _usable(new), tally.place[0]
    if isinstance(agent.q, QTable):
        kept = usable & _usable(old)
        agent.q.values[...] = np.where(kept, agent.q.values, initial_values(new, q0))
        agent.q.updates[~kept] = 0
    stranded = new.terminal[place["state"]]
    if stranded or (usable[place["state"]] != _usable(old)[place["state"]]).any():
        agent.policy.promise["step"] = NONE
    if stranded:
        place["state"] = dynamics.reset()
    for buffer in (part for part in agent if isinstance(part, Buffer)):
        slots = buffer.oldest_first()
        rows = buffer.rows[slots]
        possible = usable[rows["state"], rows["action"]]
        if buffer is getattr(agent, "episode", None):
            # Returns are added up from the end, so only an unbroken last stretch is of use.
            possible = np.logical_and.accumulate(possible[::-1])[::-1]
        else:
            possible &= _has_target(rows, new.terminal)
        if not possible.all():
            _refill(buffer, buffer, slots[possible])


def last_reset(world: World, state: int, action: int, step: int) -> int:
    """The latest step up to `step` at which a timed change made a table forget this entry; 0 if none did."""
    stages = [(0, world), *(change for change in world.changes if change.step <= step)]
    resets = [
        at
        for (_, old), (at, new) in pairwise(stages)
        if not (_usable(old)[state, action] and _usable(new)[state, action])
    ]
    return max(resets, default=0)


def _places(labels: list[str], among: list[str]) -> Ints:
    place = {label: index for index, label in enumerate(among)}
    return np.array([place.get(label, NONE) for label in labels], np.int64)


def into_edited_world(old_agent: Any, old: World, agent: Any, new: World) -> None:
    """An edited level: states and actions are matched by name, and whatever has no match starts afresh."""
    labels = ([world.label(state) for state in range(world.n_states)] for world in (old, new))
    state_to, action_to = _places(*labels), _places(list(old.actions), list(new.actions))
    matched = (state_to >= 0)[:, None] & (action_to >= 0)
    kept = matched & _usable(old) & _usable(new)[state_to][:, action_to]
    if isinstance(agent.q, QTable):
        states, actions = np.nonzero(kept)
        agent.q.values[state_to[states], action_to[actions]] = old_agent.q.values[kept]
        agent.q.updates[state_to[states], action_to[actions]] = old_agent.q.updates[kept]
    for old_part, part in zip(old_agent, agent, strict=True):
        if isinstance(part, QNetwork):
            _carry_network(old_part, part, state_to, action_to)
    if hasattr(agent, "buffer"):
        slots = old_agent.buffer.oldest_first()
        rows = old_agent.buffer.rows[slots]
        possible = kept[rows["state"], rows["action"]] & (state_to[rows["next_state"]] >= 0)
        _refill(agent.buffer, old_agent.buffer, slots[possible & _has_target(rows, new.terminal[state_to])])
        rows = agent.buffer.rows[: agent.buffer.size()]
        for field, to in (("state", state_to), ("next_state", state_to), ("action", action_to)):
            rows[field] = to[rows[field]]


def _carry_network(old: QNetwork, new: QNetwork, state_to: Ints, action_to: Ints) -> None:
    states, actions = np.flatnonzero(state_to >= 0), np.flatnonzero(action_to >= 0)
    for index in range(new.net.depth()):
        source, target = old.net.layer(index, 1), new.net.layer(index, 1)
        rows: list[Ints] = [np.arange(len(source.weights))] * 2
        columns: list[Ints] = [np.arange(source.bias.shape[1])] * 2
        if index == 0 and old.inputs.places.shape[1] == new.inputs.places.shape[1]:
            rows = [old.inputs.places[states].ravel(), new.inputs.places[state_to[states]].ravel()]
        elif index == 0:
            continue
        if index == new.net.depth() - 1:
            columns = [actions, action_to[actions]]
        target.weights[np.ix_(rows[1], columns[1])] = source.weights[np.ix_(rows[0], columns[0])]
        target.bias[0, columns[1]] = source.bias[0, columns[0]]
