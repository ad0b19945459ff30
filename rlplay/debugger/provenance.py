"""Why a value is what it is: the past is played again, looking for the updates that wrote it."""

from collections import deque
from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from rlplay.arrays import Floats32, Records
from rlplay.debugger.carry import last_reset
from rlplay.debugger.moment import updates_in
from rlplay.debugger.probes import next_probe
from rlplay.debugger.session import Job, Session
from rlplay.debugger.timeline import empty
from rlplay.engine.stepper import FOREVER
from rlplay.events import FIT, UPDATES

MOST_CAUSES = 200
NETWORK_STEPS = 1000  # how far back a network's prediction is followed
MOST_MOVES = 30


class Cause(NamedTuple):
    step: int
    event: int  # its place among that step's events
    update: Any  # an EVENT record
    before: float
    after: float
    share: float  # of the present value, that is due to this update's target; NaN for a network


class Question(NamedTuple):
    """Why was Q(state, action) what it was, after the first `events` events of `step`?"""

    state: int
    action: int
    step: int
    events: int = FOREVER
    observation: Floats32 | None = None


def borrowed_from(cause: Cause) -> Question | None:
    """The entry that an update's target rested on, as it was then. None if rewards alone made the target."""
    update = cause.update
    if update["borrowed_state"] < 0 or update["kind"] == FIT:
        return None
    # A return that spans several steps borrowed once, before any of that step's updates.
    events = 0 if update["through"] != update["source"] else cause.event
    return Question(int(update["borrowed_state"]), int(update["borrowed_action"]), cause.step, events)


def why(session: Session, question: Question) -> Generator[None, None, list[Cause]]:
    yield from session.rebuild_past()
    search = _writes if session.run.tabular else _largest_moves
    return (yield from search(session, question))


def _writes(session: Session, question: Question) -> Generator[None, None, list[Cause]]:
    """The latest updates of a table entry, newest first."""
    scout, timeline = session.run.twin(), session.timeline
    entry = question.state, question.action
    since = last_reset(scout.first_world, *entry, question.step)
    causes: list[Cause] = []
    remaining, later = 1.0, None
    for start, end in timeline.stretches_back(question.step):
        # The table counts its updates, so stretches without any need not be played.
        earlier = timeline.before(start).snapshot["agent.q.updates"][entry] if start >= since else 0
        found: deque[tuple[int, Any]] = deque(maxlen=MOST_CAUSES)
        for record in timeline.replay(scout, start, end, session.detailed) if earlier != later else ():
            found += _writes_in(record.events[: record.used[1]], question, since)
            yield
        for index, update in reversed(found):
            share, remaining = remaining * update["rate"], remaining * (1 - update["rate"])
            causes.append(Cause(int(update["step"]), index, update, update["before"], update["after"], share))
        later = earlier
        if len(causes) >= MOST_CAUSES or earlier == 0:
            break
    return causes[:MOST_CAUSES]


def _writes_in(events: Records, question: Question, since: int) -> list[tuple[int, Any]]:
    """Each with its place among its step's events."""
    mine = np.flatnonzero((events["state"] == question.state) & (events["action"] == question.action))
    steps = events["step"][mine]
    places = mine - np.searchsorted(events["step"], steps)
    in_time = (steps > since) & ((steps < question.step) | (places < question.events))
    wanted = np.flatnonzero(in_time & np.isin(events["kind"][mine], UPDATES))[-MOST_CAUSES:]
    return list(zip(places[wanted].tolist(), events[mine[wanted]], strict=True))


def _largest_moves(session: Session, question: Question) -> Generator[None, None, list[Cause]]:
    """Every gradient step moves every prediction. These are the recent ones that moved this one most."""
    scout, record = session.run.twin(), session.run.recorder(1, 1)
    states, seen = (
        np.array([question.state]),
        None if question.observation is None else question.observation[None],
    )
    start = max(session.timeline.begins, question.step - NETWORK_STEPS)
    session.timeline.approach(scout, start)
    while scout.step < start:
        scout.advance(start, seconds=0.008)
        yield
    causes, before = [], scout.action_values(states, seen)[0, question.action]
    while scout.step < question.step:
        empty(record)
        scout.advance(scout.step + 1, record=record)
        batch = updates_in(record.events[: record.used[1]])
        index = int(np.argmax(record.events["kind"] == FIT))
        if len(batch) and (scout.step, index) < (question.step, question.events):
            after = scout.action_values(states, seen)[0, question.action]
            worst = batch[np.argmax(np.abs(batch["target"] - batch["before"]))]
            causes.append(Cause(scout.step, index, worst, before, after, np.nan))
            before = after
        yield
    return sorted(causes, key=lambda cause: -abs(cause.after - cause.before))[:MOST_MOVES]


def trace_watched(session: Session) -> Job:
    """Fill in what is missing of the watched entry's past, by playing it again."""
    yield from session.rebuild_past()
    probes, scout = session.probes, session.run.twin()
    step = session.timeline.begins and next_probe(session.timeline.begins - 1)
    while probes.watched and step <= session.furthest:
        if step in probes.watched_values:
            step = next_probe(step)
            continue
        if scout.interventions != session.run.interventions:
            scout = session.run.twin()
        session.timeline.approach(scout, step)
        scout.advance(step, seconds=0.004)
        probes.visit(scout)
        yield
