"""The files that a run writes as it goes: a trace of every step, and a table of every episode."""

import csv
from collections import defaultdict
from functools import lru_cache
from typing import Any, BinaryIO, TextIO

import msgspec

from rlplay.arrays import Records
from rlplay.debugger.moment import updates_in
from rlplay.debugger.run import Run
from rlplay.events import Recorder

_STEP_FIELDS = (
    "step",
    "episode",
    "state",
    "action",
    "explored",
    "reward",
    "next_state",
    "terminated",
    "truncated",
)
_UPDATE_FIELDS = ("step", "source", "state", "action", "before", "target", "after")


def _columns(rows: Records, names: tuple[str, ...]) -> Any:
    return zip(*(rows[name].tolist() for name in names), strict=True)


class TraceWriter:
    """JSON Lines. In a continuous world a state is its observation; a table's entry there is a bin."""

    def __init__(self, file: BinaryIO, run: Run) -> None:
        self._file, self._world = file, run.world
        self._label = lru_cache(maxsize=100_000)(run.world.label)
        # A network learns from observations, which may be older than the block in hand.
        self._seen: dict[int, list[float]] = {}
        self._memory = 0
        if run.world.kind == "continuous" and not run.tabular:
            buffer = run.agent.buffer
            slots, self._memory = buffer.oldest_first(), len(buffer.rows)
            self._seen = dict(
                zip(buffer.rows["id"][slots].tolist(), buffer.observations[slots, 0].tolist(), strict=True)
            )

    def write(self, record: Recorder) -> None:
        world, label = self._world, self._label
        steps = record.steps[: record.used[0]]
        observations = record.observations[: len(steps)].tolist()
        if self._memory:
            self._seen.update(zip(steps["step"].tolist(), (pair[0] for pair in observations), strict=True))
        updates = defaultdict(list)
        made = updates_in(record.events[: record.used[1]])
        for step, source, state, action, before, target, after in _columns(made, _UPDATE_FIELDS):
            name = self._seen[source] if self._memory else label(state)
            update = {
                "state": name,
                "action": world.actions[action],
                "before": before,
                "target": target,
                "after": after,
            }
            updates[step].append(update)
        lines = []
        for values, seen in zip(_columns(steps, _STEP_FIELDS), observations, strict=True):
            line = dict(zip(_STEP_FIELDS, values, strict=True))
            line["state"], line["next_state"] = (
                seen if world.kind == "continuous" else (label(line["state"]), label(line["next_state"]))
            )
            line["action"], line["updates"] = world.actions[line["action"]], updates.get(line["step"], [])
            lines.append(line)
            self._seen.pop(line["step"] - self._memory, None)
        self._file.write(msgspec.json.Encoder().encode_lines(lines))


class EpisodeWriter:
    def __init__(self, file: TextIO) -> None:
        self._writer = csv.writer(file, lineterminator="\n")
        self._writer.writerow(("episode", "step", "length", "return"))

    def write(self, first: int, episodes: Records) -> None:
        rows = _columns(episodes, ("end", "length", "earned"))
        self._writer.writerows((number, *row) for number, row in enumerate(rows, first))
