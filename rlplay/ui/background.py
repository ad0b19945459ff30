"""Worked out on the side while the app stays responsive: compiled code, exact values, greedy scores."""

import gc
import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any

from rlplay.debugger.evaluation import Evaluation, evaluate
from rlplay.debugger.run import Run
from rlplay.study.exact import Exact, exact, worth_solving


class Background:
    def __init__(self, changed: Callable[[], None]) -> None:
        """`changed` is called from other threads."""
        self._changed = changed
        self._busy: set[str] = set()
        self._exact: dict[tuple[int, float], Exact | None] = {}
        self._greedy: dict[tuple[int, int], Evaluation] = {}
        self._evaluation_due = 0.0
        self._era = 0
        self.latest_greedy: tuple[int, Evaluation] | None = None

    def compile(self, run: Run) -> None:
        def both() -> None:
            # The recording loop first: it can stand in for the other one, but not the reverse.
            for stepper in (run.recording, run.fast):
                stepper.loop.wait()
                gc.freeze()  # Numba leaves many objects, and searching them for garbage stalls the screen
                self._changed()

        if run.mode == "background":
            self._start("compile", both)

    def exact(self, run: Run, start: bool = True) -> Exact | None:
        world, gamma, max_steps = run.world, run.settings["gamma"], run.settings["max_steps"]
        key = id(world), gamma

        def work() -> None:
            self._exact[key] = None
            self._exact[key] = exact(world, gamma, max_steps) if worth_solving(world) else None

        if start and world.model and key not in self._exact:
            self._start("solve", work)
        return self._exact.get(key)

    def greedy(self, run: Run, running: bool) -> tuple[int, Evaluation] | None:
        """This step's score. While running, the latest one will do."""
        if known := self._greedy.get((self._era, run.step)):
            return run.step, known
        return self.latest_greedy if running else None

    def evaluate(self, run: Run, running: bool) -> None:
        """Call while holding the run."""
        key = self._era, run.step
        # Interpreted, a hundred episodes would take the interpreter away from the screen for seconds.
        ready = run.learning and "compile" not in self._busy and "evaluate" not in self._busy
        if not ready or key in self._greedy or (running and perf_counter() < self._evaluation_due):
            return
        started, trial = perf_counter(), run.greedy()

        def work() -> None:
            if len(self._greedy) > 10_000:
                self._greedy.clear()
            self._greedy[key] = evaluate(trial)
            self.latest_greedy = key[1], self._greedy[key]
            self._evaluation_due = perf_counter() + max(0.5, 10 * (perf_counter() - started))

        self._start("evaluate", work)

    def forget_scores(self) -> None:
        """After an intervention, the same step number is another moment."""
        self._era += 1
        self.latest_greedy = None

    def _start(self, name: str, work: Callable[[], Any]) -> None:
        def guarded() -> None:
            try:
                work()
            finally:
                self._busy.discard(name)
                self._changed()

        if name not in self._busy:
            self._busy.add(name)
            threading.Thread(target=guarded, name=f"rlplay-{name}", daemon=True).start()
