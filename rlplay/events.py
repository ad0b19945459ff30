"""The records that pass between worlds, agents and whoever is watching.

An event holds the working of what an agent did. Panes and traces format those numbers; they never
compute them again.
"""

from typing import Final, NamedTuple

import numpy as np

from rlplay.arrays import Floats32, Ints, Records
from rlplay.compilable import compilable

NONE: Final = -1  # in place of a state, an action or a step

# The beats of a step. Pseudocode lines and events are tagged with these.
CHOOSE: Final = 0
ACT: Final = 1
STORE: Final = 2  # experience is put aside; `value` is the id that made room for it
CHOOSE_NEXT: Final = 3  # `action` is fixed for the next step; `value` is 1 if it explores
UPDATE: Final = 4  # a table entry moves
REPLAY: Final = 5  # the same, from stored experience
CLOSE: Final = 6  # a return cut off by the time limit is completed with the estimate `value`
SKIP: Final = 7  # the working of an update that is not made
SAMPLE: Final = 8  # a batch of `value` transitions is drawn
FIT: Final = 9  # one row of a batch, in a gradient step
LOSS: Final = 10  # `value` is the loss of that batch
COPY: Final = 11  # the target network is refreshed

UPDATES: Final = (UPDATE, REPLAY, FIT)


class Choice(NamedTuple):
    action: int
    draw: float  # explores if below epsilon
    epsilon: float
    ties: int  # how many actions shared the best value
    driven: bool  # the user chose it


class Transition(NamedTuple):
    id: int  # the step at which it happened
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool  # a true ending: nothing follows
    truncated: bool  # the time limit: the episode stops, but next_state has a future
    observation: Floats32
    next_observation: Floats32


class Target(NamedTuple):
    """value = reward + discount * bootstrap"""

    value: float
    discount: float
    bootstrap: float
    borrowed_state: int  # the estimate that it rests on; NONE if it is made of rewards alone
    borrowed_action: int
    through: int  # the last step whose reward is in it


class SoFar(NamedTuple):
    episode: int  # from 1
    time: int  # steps in this episode, this one included
    episode_return: float
    rewarded_before: bool  # some earlier step of the run paid something


def _record(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


STEP = _record(
    step="i8", episode="i8", time="i8", state="i8", action="i8", next_state="i8",
    reward="f8", episode_return="f8", draw="f8", epsilon="f8", td_error="f8", ties="i4", beats="u4",
    terminated="?", truncated="?", slipped="?", explored="?", driven="?", rewarded_before="?",
    greedy_changed="?",
)  # fmt: skip
EVENT = _record(
    step="i8", kind="i8", source="i8", through="i8", state="i8", action="i8", next_state="i8",
    borrowed_state="i8", borrowed_action="i8", reward="f8", discount="f8", bootstrap="f8",
    target="f8", before="f8", after="f8", rate="f8", value="f8", terminated="?", truncated="?",
    greedy_changed="?",
)  # fmt: skip


@compilable
class Recorder(NamedTuple):
    """Room for a stretch of steps and, if `events` is not empty, for what the agent did in them."""

    steps: Records
    observations: Floats32  # [step, before or after, axis]
    events: Records
    used: Ints  # of steps, and of events
    reserve: int  # the most events that one step can have

    def watching(self) -> bool:
        return True

    def detailed(self) -> bool:
        return len(self.events) > 0

    def full(self) -> bool:
        if self.detailed() and self.used[1] + self.reserve > len(self.events):
            return True
        return bool(self.used[0] == len(self.steps))

    def step(self, t: Transition, choice: Choice, slipped: bool, so_far: SoFar) -> None:
        index = self.used[0]
        self.used[0] = index + 1
        row = self.steps[index]
        row["step"], row["episode"], row["time"] = t.id, so_far.episode, so_far.time
        row["state"], row["action"], row["next_state"] = t.state, t.action, t.next_state
        row["reward"], row["episode_return"] = t.reward, so_far.episode_return
        row["terminated"], row["truncated"], row["slipped"] = t.terminated, t.truncated, slipped
        row["draw"], row["epsilon"], row["ties"] = choice.draw, choice.epsilon, choice.ties
        row["explored"], row["driven"] = choice.draw < choice.epsilon, choice.driven
        row["td_error"], row["beats"], row["greedy_changed"] = 0.0, 0, False
        row["rewarded_before"] = so_far.rewarded_before
        for axis in range(len(t.observation)):
            self.observations[index, 0, axis] = t.observation[axis]
            self.observations[index, 1, axis] = t.next_observation[axis]

    def note(self, kind: int, state: int, action: int, value: float) -> None:
        step = self.steps[self.used[0] - 1]
        step["beats"] |= 1 << kind
        if self.detailed():
            self.used[1] = min(self.used[1] + 1, len(self.events))
            event = self.events[self.used[1] - 1]
            event["step"], event["kind"], event["value"] = step["step"], kind, value
            event["state"], event["action"], event["greedy_changed"] = state, action, False

    def update(
        self, kind: int, t: Transition, target: Target, before: float, after: float, rate: float
    ) -> None:
        self.note(kind, t.state, t.action, 0.0)
        step, error = self.steps[self.used[0] - 1], target.value - before
        # A step's error is its largest, and one that is not a number outranks all others.
        if kind != SKIP and (abs(error) > abs(step["td_error"]) or error != error):
            step["td_error"] = error
        if self.detailed():
            event = self.events[self.used[1] - 1]
            event["source"], event["through"] = t.id, target.through
            event["reward"], event["next_state"] = t.reward, t.next_state
            event["terminated"], event["truncated"] = t.terminated, t.truncated
            event["borrowed_state"], event["borrowed_action"] = target.borrowed_state, target.borrowed_action
            event["discount"], event["bootstrap"] = target.discount, target.bootstrap
            event["target"], event["rate"] = target.value, rate
            event["before"], event["after"] = before, after

    def greedy_changed(self) -> None:
        """The latest update changed which actions are best. Only a detailed recorder is told."""
        self.steps[self.used[0] - 1]["greedy_changed"] = True
        self.events[self.used[1] - 1]["greedy_changed"] = True


@compilable
class NoRecorder(NamedTuple):
    """At full speed nobody is watching, and the compiler drops the recording altogether."""

    unused: bool = True

    def watching(self) -> bool:
        return False

    def detailed(self) -> bool:
        return False

    def full(self) -> bool:
        return False

    def step(self, t: Transition, choice: Choice, slipped: bool, so_far: SoFar) -> None:
        pass

    def note(self, kind: int, state: int, action: int, value: float) -> None:
        pass

    def update(
        self, kind: int, t: Transition, target: Target, before: float, after: float, rate: float
    ) -> None:
        pass

    def greedy_changed(self) -> None:
        pass


class Now(NamedTuple):
    """The circumstances of one step."""

    step: int  # from 1
    learning: bool  # False while the greedy policy is being tried out
    driven: int  # the action that the user chose for this step, or NONE
    driven_next: int  # the same for the step after
    record: Recorder | NoRecorder


def recorder(steps: int, axes: int, events: int = 0, reserve: int = 0) -> Recorder:
    return Recorder(
        steps=np.zeros(steps, STEP),
        observations=np.zeros((steps, 2, axes), np.float32),
        events=np.zeros(events + reserve if events else 0, EVENT),
        used=np.zeros(2, np.int64),
        reserve=reserve,
    )
