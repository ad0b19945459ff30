"""Machine code as bytes, and back.

Numba's own cache would first import every feature of the compiler, which takes as long as ten million steps.
"""

import hashlib
import pickle
from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from numba.extending import get_cython_function_address

BLAS_SYMBOLS = {"sgemm": "rlplay_sgemm", "sgemv": "rlplay_sgemv"}
_SEAL_BYTES = 32


def link_blas() -> None:
    """Compiled code calls SciPy's BLAS by name, since its address differs from process to process."""
    for routine, symbol in BLAS_SYMBOLS.items():
        binding.add_symbol(symbol, get_cython_function_address("scipy.linalg.cython_blas", routine))


def _seal(payload: bytes) -> bytes:
    """Damaged machine code, or another processor's, would crash the process instead of raising."""
    processor = repr(cpu_target.target_context.codegen().magic_tuple())
    return hashlib.sha256(processor.encode() + payload).digest()


def to_bytes(result: Any) -> bytes:
    uses_blas = any(symbol in result.library.get_llvm_str() for symbol in BLAS_SYMBOLS.values())
    payload: bytes = dumps((uses_blas, result._replace(type_annotation=None)._reduce()))
    return _seal(payload) + payload


def from_bytes(data: bytes) -> Callable[..., None]:
    with global_compiler_lock:
        if data[:_SEAL_BYTES] != _seal(data[_SEAL_BYTES:]):
            raise ValueError("it is damaged, or was made for another processor")
        uses_blas, reduced = pickle.loads(data[_SEAL_BYTES:])
        if uses_blas:
            link_blas()
        function: Callable[..., None] = CompileResult._rebuild(
            cpu_target.target_context, *reduced
        ).entry_point
        return function
