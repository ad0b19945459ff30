"""The evidence that findings about a run are drawn from."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING

from rlplay.debugger.evaluation import Evaluation
from rlplay.debugger.run import Run
from rlplay.debugger.timeline import Checkpoint
from rlplay.engine.state import Snapshot
from rlplay.errors import UserError
from rlplay.text import counted

if TYPE_CHECKING:
    from rlplay.worlds.solver import Solution

CHEAP_TO_SOLVE = 50_000  # outcomes in the model


@dataclass
class Case:
    run: Run  # must hold still, and is not disturbed
    greedy: Evaluation | None = None
    checkpoints: Sequence[Checkpoint] = ()
    replay_seconds: float = 2.0  # for each search of the past
    onsets: dict[str, int | None] = field(default_factory=dict)  # what searches of this same past have found
    manner: str = ""  # how the steps were taken, if not by a learner
    # Entered for each short stretch of replay. It may raise UserError to call the search off.
    turn: Callable[[], AbstractContextManager[object]] = nullcontext

    @cached_property
    def optimum(self) -> "Solution | None":
        """For the world and discount now in force, where that takes no time worth mentioning."""
        model = self.run.world.model
        if not model or len(model.pair) > CHEAP_TO_SOLVE:
            return None
        from rlplay.worlds.solver import solve

        return solve(model, self.run.settings["gamma"])

    @property
    def usual_steps(self) -> int:
        return self.run.algorithm.default_steps(self.run.world)

    @property
    def effort(self) -> str:
        return f"{counted(self.run.step, 'step')} {self.manner}".strip()

    def onset(self, name: str, holds: Callable[[Run], bool]) -> int | None:
        """The step at which something that holds now began to. None if replaying does not show it in time."""
        if name not in self.onsets or (self.onsets[name] or 0) > self.run.step:
            try:
                self.onsets[name] = self._search(holds)
            except UserError:  # as when an outside environment's past is no longer kept
                self.onsets[name] = None
        return self.onsets[name]

    def _search(self, holds: Callable[[Run], bool]) -> int | None:
        scout, deadline = self.run.twin(), perf_counter() + self.replay_seconds
        good = self._last_good_checkpoint(scout, holds)
        scout.restore(good)
        # Strides double until one passes the onset, and then halve.
        low, high, stride, seen = scout.step, self.run.step, 1, False
        while high - low > int(seen):
            target = (low + high) // 2 if seen else min(high, low + stride)
            while scout.step < target:
                if perf_counter() > deadline:
                    return None
                with self.turn():
                    scout.advance(target, seconds=0.004)
            if holds(scout):
                high, seen = target, True
                scout.restore(good)
            else:
                low, stride, good = target, 2 * stride, scout.snapshot()
        return high if seen else None

    def _last_good_checkpoint(self, scout: Run, holds: Callable[[Run], bool]) -> Snapshot:
        good, points = scout.snapshot(), [point for point in self.checkpoints if point.step < self.run.step]
        while points:
            middle = len(points) // 2
            scout.restore(points[middle].snapshot)
            if holds(scout):
                points = points[:middle]
            else:
                good, points = points[middle].snapshot, points[middle + 1 :]
        return good
