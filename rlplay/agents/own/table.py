"""The table as a user's code sees it: plain writes to it are counted and recorded like any update."""

from collections.abc import Iterator, Sized
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.own.faults import Misuse
from rlplay.arrays import Floats, Ints
from rlplay.compilable import compilable
from rlplay.events import NONE, UPDATE, Now, Target, Transition
from rlplay.parts.values import ILLEGAL, ActionValues, QTable, one_step_target

ROUNDING = 1e-12


class Row(np.ndarray[Any, Any]):
    """`q[state]`, so that `q[state][action] = value` reaches the table by the same door."""

    origin: "tuple[Table, int] | None" = None

    def __setitem__(self, action: Any, value: Any) -> None:
        if self.origin:
            self.origin[0][self.origin[1], action] = value
        else:
            super().__setitem__(action, value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array


@compilable
class Table(NamedTuple):
    table: QTable
    updates: Ints
    actions: Sized
    shape: tuple[int, ...]
    gamma: float
    t: Transition  # the step being learned from; its id is NONE while the agent only chooses
    now: Now

    def at(self, state: int) -> ActionValues:
        return self.table.at(state)

    def step_size(self, state: int, action: int) -> float:
        """α for the next update of this entry."""
        if self.table.averaging:
            return float(1.0 / (self.updates[state, action] + 1))
        return self.table.alpha.at(self.now.step)

    def move(self, kind: int, t: Transition, target: Target, now: Now) -> float:
        self.check(t.state, t.action)
        return self.table.move(kind, t, target, now)

    def check(self, state: int, action: int) -> None:
        if self.t.id == NONE:
            raise Misuse("The table may change only in learn, not in act.")
        if self.table.values[state, action] == ILLEGAL and self.updates[state, action] == 0:
            raise Misuse("That action is illegal in that state, so it has no value. Skip entries of -inf.")

    def write(self, state: int, action: int, after: float) -> None:
        self.check(state, action)
        state, action = state % self.shape[0], action % self.shape[1]
        before, record, t = self.table.values[state, action], self.now.record, self.t
        greedy = self.at(state).greedy_set() if record.detailed() else 0
        if record.watching():
            rate = self.step_size(state, action) or 1.0
            value = before + (after - before) / rate
            target = Target(value, np.nan, np.nan, NONE, NONE, t.id)
            latest = state == t.state and action == t.action
            if latest:
                target = self.explained(target, ROUNDING * (abs(before) + abs(after)) / rate)
            entry = Transition(
                t.id, state, action, t.reward if latest else np.nan, t.next_state, t.terminated,
                t.truncated, t.observation, t.next_observation,
            )  # fmt: skip
            record.update(UPDATE, entry, target, before, after, rate)
        self.updates[state, action] += 1
        self.table.values[state, action] = after
        if record.detailed() and self.at(state).greedy_set() != greedy:
            record.greedy_changed()

    def explained(self, target: Target, slack: float) -> Target:
        """The one-step target that comes to this value, if there is one. Otherwise its terms stay NaN."""
        following = self.at(self.t.next_state)
        # Among equal values, the greedy action is the likeliest to have been meant.
        for offset in range(len(self.actions)):
            action = (following.argmax() + offset) % len(self.actions)
            candidate = one_step_target(self.t, self.gamma, following.of(action), action)
            if abs(candidate.value - target.value) <= slack:
                return candidate
        return target

    @property
    def values(self) -> "Table":
        return self

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        view = self.table.values.view()
        view.flags.writeable = False
        return np.array(view, dtype, copy=copy)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[state] for state in range(self.shape[0]))

    def __getitem__(self, index: Any) -> Any:
        found = self.table.values[index]
        if not isinstance(found, np.ndarray):
            return found
        row = found.view(Row)
        row.flags.writeable = not np.may_share_memory(row, self.table.values)
        row.origin = (self, int(index)) if isinstance(index, int | np.integer) else None
        return row

    def __setitem__(self, index: Any, value: Any) -> None:
        if not (isinstance(index, tuple) and all(isinstance(i, int | np.integer) for i in index)):
            raise Misuse("Change the table one entry at a time, as in: self.q[state, action] = value")
        state, action = index
        self.write(int(state), int(action), np.float64(value))
