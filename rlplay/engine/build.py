"""The child process that compiles one loop. The folder appears only once it is complete."""

import pickle
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

KEEP_SECONDS = 30 * 24 * 3600


def sweep(cache: Path) -> None:
    """Code for other versions of the source would pile up for ever. What is still needed is made again."""
    for log in cache.glob("[0-9a-f]" * 24 + ".log"):
        with suppress(OSError):
            if time.time() - log.stat().st_mtime > KEEP_SECONDS:
                shutil.rmtree(log.with_suffix(""), ignore_errors=True)
                log.with_suffix(".lock").unlink(missing_ok=True)
                log.unlink()


def main() -> None:
    arguments, folder = pickle.load(sys.stdin.buffer)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            from rlplay.engine import jit

            draft = folder.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            jit.assume_no_negative_indices()
            jit.compile_loop(arguments, draft)
            draft.rename(folder)
    folder.with_suffix(".log").touch()
    sweep(folder.parent)


if __name__ == "__main__":
    main()
