"""Environments run one at a time, and what they print goes to a log instead of standard output."""

import ctypes
import os
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from typing import IO, Any

from rlplay.text import printable

MOST_LINES = 2000
LONGEST_LINE = 2000


class Log:
    """The latest lines, each with the step that printed it."""

    def __init__(self) -> None:
        self.lines: deque[tuple[int, str]] = deque(maxlen=MOST_LINES)
        self.count = self.step = 0
        self._unfinished = False

    def add(self, text: str) -> None:
        for line in text.splitlines(keepends=True):
            start = self.lines.pop()[1] if self._unfinished else ""
            self.count += not self._unfinished
            self.lines.append((self.step, (start + line.rstrip("\r\n"))[:LONGEST_LINE]))
            self._unfinished = not line.endswith(("\r", "\n"))


class _Turn:
    """Who is running an environment now."""

    lock, turnstile = threading.Lock(), threading.Lock()
    thread: int | None = None
    log: Log | None = None
    stderr: IO[str] = sys.stderr


class _Sink:
    """Stands in for sys.stdout and sys.stderr. A logging handler may hold on to it for good."""

    def write(self, text: str) -> int:
        # Other threads, such as a progress bar's, have nothing to do with the environment.
        mine = _Turn.thread == threading.get_ident()
        if mine and _Turn.log:
            _Turn.log.add(text)
        if _Turn.log or not mine:
            _Turn.stderr.write(printable(text) if mine else text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(_Turn.stderr, name)


_SINK: Any = _Sink()


@cache
def _spool() -> IO[bytes]:
    return tempfile.TemporaryFile(buffering=0)


@cache
def _c_library() -> Any:
    return ctypes.CDLL(None if os.name == "posix" else "ucrtbase")


@contextmanager
def _native_output_caught() -> Iterator[None]:
    """Simulators written in C print without going through Python."""
    spool, usual = _spool(), os.dup(1)
    os.dup2(spool.fileno(), 1)
    try:
        yield
    finally:
        _c_library().fflush(None)
        os.dup2(usual, 1)
        os.close(usual)
        if spool.tell():
            spool.seek(0)
            _SINK.write(spool.read().decode(errors="replace"))
            spool.seek(0)
            spool.truncate()


def is_my_turn() -> bool:
    return _Turn.thread == threading.get_ident()


@contextmanager
def turn(log: Log | None) -> Iterator[None]:
    """Environments' code runs only in here. What it prints goes to `log` and stderr, or with None nowhere."""
    if is_my_turn():
        outer, _Turn.log = _Turn.log, log
        try:
            yield
        finally:
            _Turn.log = outer
        return
    # The turnstile stops a thread from taking the lock straight back while another waits.
    with _Turn.turnstile:
        _Turn.lock.acquire()
    try:
        _Turn.thread, _Turn.log, _Turn.stderr = threading.get_ident(), log, sys.stderr
        with redirect_stdout(_SINK), redirect_stderr(_SINK), _native_output_caught():
            yield
    finally:
        _Turn.thread = _Turn.log = None
        _Turn.lock.release()
