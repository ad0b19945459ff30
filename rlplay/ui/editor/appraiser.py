"""Keeps appraising the newest version of a level, without holding up the keys."""

import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from time import monotonic
from typing import TYPE_CHECKING

from rlplay.levelfile.level import GridLevel
from rlplay.study.finding import Finding

if TYPE_CHECKING:
    from rlplay.ui.editor.appraisal import Appraisal

# SciPy keeps the interpreter's lock through a whole search, so a large map needs a process of its own.
MOST_CELLS_IN_THREAD = 900
RESTART_SECONDS = 1.0  # outdated work that has run this long is dropped; a new process costs about as much

Job = tuple[GridLevel, int]  # a level and its stage


class Appraiser:
    def __init__(self, done: Callable[[Job, "Appraisal"], object]) -> None:
        """`done` is called from another thread. Jobs that are overtaken may get no answer."""
        self._done = done
        self._wake = threading.Condition()
        self._next: Job | None = None
        self._closed = False
        self._child: Popen[bytes] | None = None
        self._child_began: float | None = None  # its present job
        threading.Thread(target=self._work, name="rlplay-appraise", daemon=True).start()

    def request(self, job: Job) -> None:
        with self._wake:
            self._next = job
            self._wake.notify()
            if self._child and self._child_began and monotonic() - self._child_began > RESTART_SECONDS:
                self._child.kill()

    def close(self) -> None:
        with self._wake:
            self._closed = True
            self._wake.notify()
            if self._child:
                self._child.kill()

    def _work(self) -> None:
        # Imported here, because the first frame should not wait for SciPy.
        from rlplay.ui.editor.appraisal import Appraisal, appraise

        while job := self._take():
            level, stage = job
            small = level.map.cells.size * (len(level.changes) + 1) <= MOST_CELLS_IN_THREAD
            # A second try, in case the child was killed just as it finished the job before.
            appraisal = appraise(level, stage) if small else self._ask_child(job) or self._ask_child(job)
            if appraisal:
                self._done(job, appraisal)
            elif not self._overtaken:
                message = "The solver stopped, perhaps for lack of memory. Editing and saving still work."
                self._done(job, Appraisal([Finding("not-solved", "warning", message)]))
        self._drop_child()

    @property
    def _overtaken(self) -> bool:
        return self._closed or self._next is not None

    def _take(self) -> Job | None:
        with self._wake:
            self._wake.wait_for(lambda: self._overtaken)
            job, self._next = self._next, None
            return None if self._closed else job

    def _ask_child(self, job: Job) -> "Appraisal | None":
        if self._overtaken:
            return None
        try:
            if not self._child:
                # -P: files in the current folder, beside the level, must not be imported.
                command = [sys.executable, "-P", "-c", f"from {__package__}.appraisal import serve; serve()"]
                self._child = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
            assert self._child.stdin and self._child.stdout
            pickle.dump(job, self._child.stdin, pickle.HIGHEST_PROTOCOL)
            self._child.stdin.flush()
            self._child_began = monotonic()
            appraisal: Appraisal = pickle.load(self._child.stdout)
            return appraisal
        except (OSError, EOFError, pickle.UnpicklingError):
            self._drop_child()
            return None
        finally:
            self._child_began = None

    def _drop_child(self) -> None:
        with self._wake:
            child, self._child = self._child, None
        if child:
            with suppress(OSError), child:
                child.kill()
