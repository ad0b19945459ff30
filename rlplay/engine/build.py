"""The child process that compiles one loop. The file appears only once it is complete."""

import pickle
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from rlplay.engine.compiler import SOURCE

KEEP_SECONDS = 30 * 24 * 3600
SUFFIXES = (".loop", ".draft", ".lock", ".log")


def sweep(cache: Path) -> None:
    """Code for other versions of the source would pile up for ever. What is still needed is made again."""
    for path in cache.glob("[0-9a-f]" * 24 + ".*"):
        with suppress(OSError):
            if path.suffix in SUFFIXES and time.time() - path.stat().st_mtime > KEEP_SECONDS:
                path.unlink()


def main() -> None:
    source, arguments, path = pickle.load(sys.stdin.buffer)
    if source != SOURCE:
        sys.exit("rlplay's source has changed since the program started. Start it again.")
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            from rlplay.engine.jit import translate

            translate.assume_no_negative_indices()
            draft = path.with_suffix(".draft")
            draft.write_bytes(translate.compile_loop(arguments))
            draft.replace(path)
    sweep(path.parent)


if __name__ == "__main__":
    main()
