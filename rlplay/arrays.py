"""Names for the array types in use."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Records = NDArray[Any]


def constant(values: Any, dtype: DTypeLike) -> NDArray[Any]:
    """A read-only array. Checkpoints leave these out, since a run cannot change them."""
    array = np.ascontiguousarray(values, dtype).view()
    array.flags.writeable = False
    return array
