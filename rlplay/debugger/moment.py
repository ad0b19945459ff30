"""A run as it looks at one beat of one step. This is all that panes read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rlplay.arrays import Floats, Floats32, Ints, Records
from rlplay.debugger.run import Run
from rlplay.events import ACT, CHOOSE, FIT, LOSS, NONE, SAMPLE, SKIP, STORE, UPDATES
from rlplay.parts.buffer import Buffer
from rlplay.worlds.world import World


class Beat(NamedTuple):
    kind: int
    events: int  # how many of the step's events have happened by the end of it


def beats_of(events: Records) -> list[Beat]:
    """One for each event, except that a gradient step moves its whole batch at once."""
    kinds = events["kind"].tolist()
    rest = [Beat(FIT if kind == LOSS else kind, i + 1) for i, kind in enumerate(kinds) if kind != FIT]
    return [Beat(CHOOSE, 0), Beat(ACT, 0), *rest]


def updates_in(events: Records) -> Records:
    return events[np.isin(events["kind"], UPDATES)]


@dataclass
class Moment:
    after: Run  # with the step complete
    before: Run | None  # a step earlier; only there while beats of this step are still to come
    beat_index: int | None
    steps: Records  # the recent ones, up to and including this
    recent_events: Records
    observations: Floats32  # before and after this step

    @property
    def run(self) -> Run:
        """For whatever changes only once the step is complete."""
        return self.before or self.after

    @property
    def world(self) -> World:
        return self.run.world

    @property
    def step(self) -> int:
        return self.after.step

    @property
    def record(self) -> Any:
        """This step's row, or None where history begins."""
        return self.steps[-1] if len(self.steps) else None

    @property
    def episode(self) -> int:
        return int(self.record["episode"]) if len(self.steps) else self.after.episodes + 1

    @cached_property
    def all_events(self) -> Records:
        return np.asarray(self.recent_events[self.recent_events["step"] == self.step])

    @cached_property
    def beats(self) -> list[Beat]:
        return beats_of(self.all_events) if len(self.steps) else []

    @cached_property
    def beat(self) -> Beat:
        return self.beats[-1 if self.beat_index is None else self.beat_index] if self.beats else Beat(NONE, 0)

    @property
    def events(self) -> Records:
        """Those of this step that have happened by now."""
        return self.all_events[: self.beat.events]

    @cached_property
    def updates(self) -> Records:
        return updates_in(self.events)

    @cached_property
    def update(self) -> Any:
        """The update in hand, or None. Of a batch, it is the row with the largest error."""
        shown = self.events[np.isin(self.events["kind"], (*UPDATES, SKIP))]
        if len(shown) and shown[-1]["kind"] == FIT:
            return shown[np.argmax(np.abs(shown["target"] - shown["before"]))]
        return shown[-1] if len(shown) else None

    def happened(self, kind: int) -> bool:
        return bool((self.events["kind"] == kind).any())

    @property
    def acted(self) -> bool:
        return self.beat.kind not in (NONE, CHOOSE)

    @property
    def state(self) -> int:
        """Where this step began."""
        return int(self.record["state"]) if len(self.steps) else self.after.state

    @property
    def position(self) -> int:
        """Where the agent is."""
        return int(self.record["next_state"]) if self.acted else self.state

    @property
    def observation(self) -> Floats32:
        """What it sees there."""
        return np.asarray(self.observations[int(self.acted)])

    @property
    def ended(self) -> bool:
        return self.acted and bool(self.record["terminated"] or self.record["truncated"])

    @property
    def episode_steps(self) -> Records:
        """This episode's moves so far, as far back as they are recorded."""
        steps = self.steps[-int(self.record["time"]) :] if len(self.steps) else self.steps
        return steps if self.acted else steps[:-1]

    @property
    def tabular(self) -> bool:
        return self.after.tabular

    def q(self, states: Ints, observations: Floats32 | None = None) -> Floats:
        """[state, action]. A network is shown `observations`, or else the middle of each bin."""
        if not self.before or not self.tabular:
            return (self.after if self.happened(FIT) else self.run).action_values(states, observations)
        values = self.before.action_values(states)
        for update in self.updates[np.isin(self.updates["state"], states)]:
            values[states == update["state"], update["action"]] = update["after"]
        return values

    def q_of(self, state: int) -> Floats:
        """For the state that this step began in, a network is shown the very observation."""
        exact = self.observations[:1] if state == self.state else None
        return np.asarray(self.q(np.array([state]), exact)[0])

    def counts(self, states: Ints) -> Ints:
        """[state, action]: a table's updates; for a network, the transitions in its buffer."""
        if self.tabular:
            counts = np.array(self.run.agent.q.updates[states])
            for update in self.updates[np.isin(self.updates["state"], states)] if self.before else ():
                counts[states == update["state"], update["action"]] += 1
            return counts
        return np.asarray(self._stored_counts[states])

    @cached_property
    def _stored_counts(self) -> Ints:
        shape, buffer = self.world.legal.shape, self.buffer
        rows = buffer.rows[: buffer.size()] if buffer else self.steps
        pairs = rows["state"].astype(np.intp) * shape[1] + rows["action"]
        return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)

    @property
    def buffer(self) -> Buffer | None:
        """The experience that the agent holds, if it holds any. Read its rows through `rows`."""
        return _held(self.after if self.happened(STORE) else self.run)

    def rows(self, slots: Ints) -> Records:
        """Rows of `buffer`, without the marks of updates that are still to come in this step."""
        buffer, earlier = self.buffer, _held(self.run)
        assert buffer and earlier
        rows = buffer.rows[slots]
        for index in np.flatnonzero(rows["used_at"] == self.step) if self.before else ():
            row, old = rows[index], earlier.rows[slots[index]]
            marks = (
                (old["used"], old["used_at"], old["td_error"]) if row["id"] < self.step else (0, NONE, 0.0)
            )
            mine = self.updates[self.updates["source"] == row["id"]]
            if len(mine):
                marks = (marks[0] + len(mine), self.step, mine[-1]["target"] - mine[-1]["before"])
            row["used"], row["used_at"], row["td_error"] = marks
        return rows

    @cached_property
    def used_ids(self) -> Ints:
        """The experience that this step has drawn or learned from so far."""
        return np.asarray((updates_in(self.all_events) if self.happened(SAMPLE) else self.updates)["source"])


def _held(run: Run) -> Buffer | None:
    return getattr(run.agent, "buffer", None) or getattr(run.agent, "episode", None)
