"""The app's end of the window.

The window is a child process, because SDL wants a main thread and takes its process down with a lost display.
Frames go to it pickled; it answers in lines, `key NAME` or `end NOTICE`.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Condition, Thread
from typing import TYPE_CHECKING

from rlplay.text import one_line

if TYPE_CHECKING:
    from rlplay.debugger.moment import Moment
    from rlplay.scenes.frame import Frame

# -P: a file such as random.py in the user's folder must not stand in for a library.
COMMAND = (sys.executable, "-P", "-m", "rlplay.window.child")


class Window:
    def __init__(self, on_key: Callable[[str], None], on_closed: Callable[[str], None]) -> None:
        """Both are called from another thread; `on_closed` once, with a notice, unless `close` came first."""
        from rlplay.scenes.camera import Camera

        self._on_key, self._on_closed = on_key, on_closed
        self._camera = Camera()
        self._waiting: tuple[Frame, bool] | None = None
        self._changed = Condition()
        self._over = False
        self.process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,
        )
        for job in (self._send, self._listen):
            Thread(target=job, name="rlplay window", daemon=True).start()

    def show(self, moment: "Moment", dark: bool) -> None:
        """Copies what is in view and returns. A frame that has not yet been sent is dropped."""
        from rlplay.scenes.camera import sight_of

        if not self._over:
            frame = self._camera.frame(moment.world, sight_of(moment))
            with self._changed:
                self._waiting = frame, dark
                self._changed.notify()

    def close(self) -> None:
        self._end()
        # It holds nothing worth saving, and a stopped process would never notice its pipe closing.
        self.process.kill()

    def _end(self) -> bool:
        """Whether this call was the one that ended it."""
        with self._changed:
            first, self._over = not self._over, True
            self._changed.notify()
        return first

    def _send(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._waiting or self._over)
                    message, self._waiting = self._waiting, None
                if self._over:
                    return
                pipe.write(pickle.dumps(message))
                pipe.flush()

    def _listen(self) -> None:
        assert self.process.stdout
        notice = last_words = ""
        with self.process.stdout as pipe:
            for data in pipe:
                line = one_line(data.decode(errors="replace")).strip()
                kind, _, rest = line.partition(" ")
                if kind == "key" and not self._over:
                    self._on_key(rest)
                elif kind == "end":
                    notice = rest
                else:
                    last_words = line or last_words
        status = self.process.wait()
        cause = f"was killed (signal {-status})" if status < 0 else f"crashed ({last_words[:200] or status})"
        if self._end():
            self._on_closed(notice or f"The window {cause}. Press p to open it again.")
