"""Gets the loop compiled without anyone waiting: in a child process, into the user's cache folder."""

import atexit
import gc
import hashlib
import os
import pickle
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from rlplay.engine.state import mapped

# Held while Numba is at work in this process, so that Python does not shut down beneath it.
_loading = threading.Lock()
atexit.register(_loading.acquire)


@cache
def cache_folder() -> Path:
    folder = Path(os.environ.get("RLPLAY_CACHE") or user_cache_path("rlplay")).absolute()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder
    scratch = tempfile.mkdtemp(prefix="rlplay-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return Path(scratch)


def source_digest(package: Path) -> str:
    """Of all the source that a compiled loop can contain."""
    digest = hashlib.sha256()
    rooms = (
        path for room in ("engine", "agents", "parts", "worlds") for path in (package / room).rglob("*.py")
    )
    for path in sorted([*rooms, *package.glob("*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()


# Taken at import, so that it describes the code that is running even if the files are edited later.
SOURCE = source_digest(Path(__file__).parents[1])


@cache
def _toolchain() -> str:
    from importlib.metadata import version

    return f"{sys.version} {platform.node()} {version('numba')} {np.__version__}"


def _signature(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype}[{value.ndim},{value.flags.writeable},{value.flags.c_contiguous}]"
    fields = ",".join(map(_signature, value)) if isinstance(value, tuple) else ""
    return f"{type(value).__module__}.{type(value).__name__}({fields})"


def _specimen(value: Any) -> Any:
    """An array of the same type that is not worth mentioning in size."""
    if not isinstance(value, np.ndarray):
        return None
    empty = np.zeros((1,) * value.ndim, value.dtype)
    empty.flags.writeable = value.flags.writeable
    return empty


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Importing Numba makes many objects and no garbage; searching them for it only takes time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class CompiledLoop:
    """The loop for one combination of world, agent and recorder types. `function` is None until ready."""

    def __init__(self, signature: str, arguments: tuple[Any, ...]) -> None:
        self.function: Callable[..., None] | None = None
        self.failure = ""
        self._signature = signature
        self._specimens = tuple(mapped(argument, _specimen) for argument in arguments)
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    @property
    def path(self) -> Path:
        key = hashlib.sha256(f"{SOURCE} {_toolchain()} {self._signature}".encode())
        return cache_folder() / f"{key.hexdigest()[:24]}.loop"

    def poll(self) -> None:
        """Load the code if it is there, or else see that it is being made."""
        with self._lock:
            if not (self.function or self.failure) and self.path.exists():
                self._load()
            if self.function or self.failure:
                return
            if self._child is None:
                self._start_child()
            elif self._child.poll() is not None and not self.path.exists():
                self.failure = f"the compiler stopped; see {self.path.with_suffix('.log')}"

    def wait(self) -> None:
        self.poll()
        if self._child:
            self._child.wait()
        self.poll()

    def _start_child(self) -> None:
        try:
            with tempfile.TemporaryFile() as job, self.path.with_suffix(".log").open("ab") as log:
                # Protocol 5 keeps arrays read-only, which is part of their type.
                pickle.dump((SOURCE, self._specimens, self.path), job, protocol=5)
                job.seek(0)
                # It may outlive a short run, so that the next one finds the code ready.
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-m", "rlplay.engine.build"],
                    stdin=job, stdout=log, stderr=log, start_new_session=True,
                )  # fmt: skip
        except OSError as error:
            self.failure = f"the compiler could not start: {error.strerror}"

    def _load(self) -> None:
        with _loading, _without_collecting():
            try:
                from rlplay.engine.jit import stored

                self.function = stored.from_bytes(self.path.read_bytes())
            except Exception as error:  # whatever it is, the interpreter can carry on
                with suppress(OSError):
                    self.path.unlink()
                if self._child or self.path.exists():
                    self.failure = f"the code in {self.path} does not load: {error}"


_loops: dict[str, CompiledLoop] = {}


def compiled_loop(arguments: tuple[Any, ...]) -> CompiledLoop:
    signature = _signature(arguments)
    if signature not in _loops:
        _loops[signature] = CompiledLoop(signature, arguments)
    return _loops[signature]
