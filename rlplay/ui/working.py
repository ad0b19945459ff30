"""The arithmetic of a step, in words and numbers. Every number is one that the agent recorded."""

from typing import Any, NamedTuple

import numpy as np

from rlplay import events
from rlplay.arrays import Records
from rlplay.debugger.moment import Moment
from rlplay.scenes.palette import Palette
from rlplay.text import counted, number
from rlplay.ui.canvas import Line, Span, width_of
from rlplay.ui.columns import Column, tabulate
from rlplay.ui.view import action_name, entry_name, short_action

ESSENTIAL = 9
MOST_ROWS = 1000


class Entry(NamedTuple):
    line: Line
    need: float  # where room is short, the least needed go first
    heading: bool = False  # of a table


def term(value: float) -> str:
    """For after an operator."""
    return f"({number(value)})" if value < 0 else number(value)


class Working:
    def __init__(self, moment: Moment, palette: Palette, width: int, rows: int | None) -> None:
        self.moment, self.world, self.palette, self.width = moment, moment.world, palette, width
        self.algorithm, self.record, self.rows = moment.run.algorithm, moment.record, rows or MOST_ROWS

    def of(self, kind: int, reached: bool) -> list[Entry]:
        if kind in (events.SAMPLE, events.FIT):
            return self._batch(kind)
        if not reached:
            waiting = kind == events.CLOSE and self.moment.beat_index is None and self.record is not None
            return (
                [self._remark("not yet: the episode goes on", 7)]
                if waiting and self.moment.run.learning
                else []
            )
        if kind in (events.UPDATE, events.REPLAY):
            return self._table_updates(kind)
        describe = {
            events.CHOOSE: self._choice, events.ACT: self._outcome, events.STORE: self._store,
            events.CHOOSE_NEXT: self._next_choice, events.CLOSE: self._closing, events.COPY: self._copy,
        }  # fmt: skip
        return describe[kind]() if kind in describe else []

    def _remark(self, text: str, need: float) -> Entry:
        return Entry([Span(text, self.palette.muted)], need)

    def _first_that_fits(self, *lines: Line) -> Line:
        return next((line for line in lines if width_of(line) <= self.width), lines[-1])

    def _event(self, kind: int) -> Any:
        found = self.moment.events[self.moment.events["kind"] == kind]
        return found[-1] if len(found) else None

    def _choice(self) -> list[Entry]:
        record, palette = self.record, self.palette
        how, draw = Span("greedy", palette.good, True), f"drew {record['draw']:.3f} ≥ ε"
        if record["driven"]:
            how, draw = Span("your choice", palette.accent, True), ""
        elif record["explored"]:
            how, draw = Span("exploring", palette.updated, True), f"drew {record['draw']:.3f} < ε"
        tie = [f"{record['ties']}-way tie"] if record["ties"] > 1 else []
        reasons = [draw, *tie] if draw and record["epsilon"] > 0 else tie
        head = [Span(action_name(self.world, record["action"]), palette.action, True), Span("  "), how]
        options = (
            [*head, Span(f" ({', '.join(parts)})" if parts else "", palette.muted)]
            for parts in (reasons, reasons[-1:], [])
        )
        return [Entry(self._first_that_fits(*options), 8)]

    def _outcome(self) -> list[Entry]:
        record, palette, title = self.record, self.palette, self.world.title
        arrival = [
            Span(f"{title(record['next_state'])}  ", palette.state),
            Span(f"r = {number(record['reward'])}", bold=True),
        ]
        flags = (("slipped", "slipped!"), ("terminated", "the end"), ("truncated", "time limit"))
        arrival += [
            Span(f"  {text}", palette.bad if flag == "slipped" else palette.updated, True)
            for flag, text in flags
            if record[flag]
        ]
        start = [Span(title(record["state"]), palette.state), Span(" → ", palette.muted)]
        return [Entry(self._first_that_fits([*start, *arrival], [start[1], *arrival]), 8)]

    def _store(self) -> list[Entry]:
        evicted = int(self._event(events.STORE)["value"])
        return [
            self._remark(
                f"id {self.moment.step}" + (f", evicting {evicted}" if evicted >= 0 else ""),
                self._need(events.STORE),
            )
        ]

    def _need(self, kind: int) -> float:
        return ESSENTIAL if self.moment.beat.kind == kind else 3

    def _next_choice(self) -> list[Entry]:
        event, palette = self._event(events.CHOOSE_NEXT), self.palette
        how = Span("  exploring", palette.updated, True) if event["value"] else Span("")
        return [
            Entry([Span(f"a′ = {action_name(self.world, event['action'])}", palette.action, True), how], 7)
        ]

    def _closing(self) -> list[Entry]:
        event = self._event(events.CLOSE)
        if event is None:
            return [self._remark("a true ending: G = 0", 5)]
        name = entry_name(self.world, event["state"], event["action"])
        text = f"cut off: G = {name} = {number(event['value'])}"
        return [Entry([Span(text, self.palette.bootstrap, True)], 8)]

    def _copy(self) -> list[Entry]:
        return [Entry([Span("copied", self.palette.updated, True)], 7)]

    def target(self, update: Any) -> Line:
        palette, name = self.palette, self.algorithm.target
        result = Span(number(update["target"]), bold=True)
        if np.isnan(update["discount"]):  # a user's agent wrote to the table, and gave no terms
            return [Span(f"{name} = "), result, Span("  (worked back from the write)", palette.muted)]
        if update["terminated"]:
            return [Span(f"{name} = r = "), result, Span("  (nothing follows)", palette.muted)]
        sum_ = [
            Span(f"{name} = {number(update['reward'])} + {number(update['discount'])} × "),
            Span(term(update["bootstrap"]), palette.bootstrap, True),
            Span(" = "),
            result,
        ]
        note = [Span("  (cut off, not ended)", palette.muted)] if update["truncated"] else []
        return self._first_that_fits(sum_ + note, sum_)

    def _table_updates(self, kind: int) -> list[Entry]:
        shown = self.moment.events
        made = shown[np.isin(shown["kind"], (kind, events.SKIP) if kind == events.UPDATE else kind)]
        update, palette = made[-1], self.palette
        name, error = (
            entry_name(self.world, update["state"], update["action"]),
            update["target"] - update["before"],
        )
        latest = self.moment.update["kind"] == update["kind"]
        need = ESSENTIAL if latest else 2
        entries = [Entry(self.target(update), need)]
        if update["kind"] == events.SKIP:
            entries.append(self._remark(f"{name} stays: not its first visit", need))
        else:
            difference = f"δ = {number(update['target'])} − {term(update['before'])} = {number(error)}"
            step = [
                Span(f" = {number(update['before'])} + {number(update['rate'])} × {term(error)} = "),
                Span(number(update["after"]), palette.updated, True),
            ]
            result = self._first_that_fits(
                *([Span(head, palette.updated, True), *step] for head in (name, "Q"))
            )
            entries += [Entry([Span(difference)], min(need, 6.5)), Entry(result, max(need, 7))]
        if update["borrowed_state"] >= 0 and update["through"] == update["source"] and len(made) == 1:
            borrowed = entry_name(self.world, update["borrowed_state"], update["borrowed_action"])
            parts = [
                Span(f"{self.algorithm.bootstrap} = ", palette.muted),
                Span(f"{borrowed} = {number(update['bootstrap'])}", palette.bootstrap),
            ]
            entries.insert(0, Entry(self._first_that_fits(parts, parts[1:]), min(need, 3.5)))
        return entries + (self._listed(made[::-1], 3.2) if len(made) > 1 else [])

    def _batch(self, kind: int) -> list[Entry]:
        """A network trains only every few steps. In between, its latest batch stays on view."""
        moment, recent = self.moment, self.moment.recent_events
        if not moment.step or not moment.run.learning:
            return []
        losses = recent[
            (recent["kind"] == events.LOSS) & (recent["step"] < moment.step + moment.happened(events.SAMPLE))
        ]
        if not len(losses):
            warmup = moment.run.settings.get("warmup", 0)
            text = (
                f"warming up: training starts at step {warmup:,}"
                if moment.step < warmup
                else "no batch in this step"
            )
            return [self._remark(text, 7)] if kind == events.SAMPLE else []
        step = int(losses[-1]["step"])
        batch = recent[(recent["kind"] == events.FIT) & (recent["step"] == step)]
        batch = batch[np.argsort(-np.abs(batch["target"] - batch["before"]), kind="stable")]
        fitted = step < moment.step or moment.happened(events.FIT)
        if kind == events.SAMPLE:
            example = Entry(
                [Span(f"id {batch[0]['source']}: ", self.palette.muted), *self.target(batch[0])],
                5 if fitted else 8,
            )
            return [example, *([] if fitted else self._listed(batch, 5, after=False))]
        if not fitted:
            return []
        when = (
            f"batch of {len(batch)}" if step == moment.step else f"{counted(moment.step - step, 'step')} ago"
        )
        loss = [
            Span(f"loss = {number(losses[-1]['value'])}", self.palette.updated, True),
            Span(f"  {when}", self.palette.muted),
        ]
        loss = self._first_that_fits([*loss, Span(", largest errors first", self.palette.muted)], loss)
        return [Entry(loss, ESSENTIAL), *self._listed(batch, 5.5)]

    def _listed(self, updates: Records, need: float, after: bool = True) -> list[Entry]:
        palette, world = self.palette, self.world
        columns = [
            Column("id", need=3),
            Column("s", "<", 2),
            Column("a", "<", 4),
            Column("r", need=5),
            Column(self.algorithm.target),
            Column("Q before"),
            Column("after"),
        ]
        rows = [
            [
                Span(str(update["source"]), palette.muted),
                Span(world.title(update["state"]), palette.state),
                Span(short_action(world, update["action"]), palette.action),
                Span("" if np.isnan(update["reward"]) else number(update["reward"], 3)),
                Span(number(update["target"])),
                Span(number(update["before"])),
                Span(
                    "?"
                    if not after
                    else "skipped"
                    if update["kind"] == events.SKIP
                    else number(update["after"]),
                    palette.updated,
                ),
            ]
            for update in updates[: self.rows]
        ]
        lines = tabulate(columns, rows, self.width, palette.muted)
        return [Entry(line, need if index < 3 else 1, index == 0) for index, line in enumerate(lines)]
