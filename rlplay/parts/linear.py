"""Array arithmetic that allocates nothing and gives the same bits interpreted and compiled.

These three are the only functions that the compiler replaces rather than translates: `matmul` by a direct
call of the same BLAS routines, `apply` by a loop over the same formula.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from rlplay.arrays import Floats32


def matrix(flat: Floats32, offset: int, rows: int, columns: int) -> Floats32:
    """Part of a flat array, seen as a matrix."""
    return flat[offset : offset + rows * columns].reshape(rows, columns)


def apply(formula: Callable[..., Any], values: Floats32, *others: Any) -> None:
    """values ← formula(values, *others), element by element.

    Each of `others` is a float32 number, or a matrix of the same shape or of one row.
    """
    values[...] = formula(values, *others)


@cache
def _blas() -> Any:
    from scipy.linalg import blas

    return blas


def matmul(out: Floats32, a: Floats32, b: Floats32, transpose_a: bool, transpose_b: bool) -> None:
    """out ← a @ b, with either one transposed first."""
    # BLAS reads by columns, so it is asked for the transposed product, bᵀ @ aᵀ.
    if len(out) == 1:
        _blas().sgemv(1.0, b.T, a.reshape(-1), y=out[0], trans=transpose_b, overwrite_y=True)
    else:
        _blas().sgemm(1.0, b.T, a.T, c=out.T, trans_a=transpose_b, trans_b=transpose_a, overwrite_c=True)
