from collections import deque

import numpy as np
import pytest

from rlplay.events import NONE, NoRecorder, Now, Transition
from rlplay.parts.buffer import buffer
from tests.agents.helpers import END, A, Fed, Z

NOW = Now(1, True, NONE, NONE, NoRecorder())


def numbered(n):
    return Transition(n, n % 5, n % 3, n / 4, n % 7, n % 2 == 0, n % 6 == 1, [n], [n + 1])


@pytest.mark.parametrize("capacity", [1, 2, 7])
def test_it_holds_what_a_bounded_queue_would(capacity):
    stored, queue = buffer(capacity, 0, axes=1), deque(maxlen=capacity)
    for n in range(1, 30):
        stored.add(numbered(n), NOW)
        queue.append(numbered(n))
        assert [stored.get(slot) for slot in stored.oldest_first()] == list(queue)


def test_an_array_that_is_edited_in_place_is_stored_as_it_was():
    stored, before, after = buffer(5, 0, axes=1), np.zeros(1), np.zeros(1)
    for n in range(3):
        before[0], after[0] = n, n + 1
        stored.add(numbered(n)._replace(observation=before, next_observation=after), NOW)
    assert stored.observations[:3, :, 0].tolist() == [[0, 1], [1, 2], [2, 3]]


def test_draws_fall_evenly_on_the_filled_slots_alone():
    stored = buffer(10, 0)
    for n in range(4):
        stored.add(numbered(n), NOW)
    assert np.bincount([stored.draw() for _ in range(4000)]) == pytest.approx([1000] * 4, abs=110)


def test_storing_names_what_was_evicted_and_forgets_its_use():
    fed, evicted = Fed("q-learning", replay=1, buffer=2), []
    for _ in range(4):
        fed.learn(A, Z, 0.0, END, terminated=True)
        evicted.append(fed.events[0]["value"])
    assert evicted == [NONE, NONE, 1, 2]
    slot = fed.agent.buffer.add(numbered(5), NOW)
    assert fed.agent.buffer.rows[slot][["used", "used_at"]].tolist() == (0, NONE)
