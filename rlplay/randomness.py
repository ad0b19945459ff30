"""Random streams whose whole state is one array element, so that a checkpoint captures them."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.compilable import compilable

_64_BITS = 0xFFFFFFFFFFFFFFFF


class Purpose(IntEnum):
    """Each has a stream of its own: replaying more, say, does not change how the world slips."""

    WORLD = 0
    EXPLORATION = 1
    REPLAY = 2
    WEIGHTS = 3
    EVALUATION = 4


@compilable
class Stream(NamedTuple):
    """SplitMix64 (Steele, Lea and Flood, 2014). It inlines into the loop, which NumPy's generators cannot."""

    position: NDArray[np.uint64]

    def bits(self) -> int:
        z = (int(self.position[0]) + 0x9E3779B97F4A7C15) & _64_BITS
        self.position[0] = z
        z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & _64_BITS
        z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & _64_BITS
        return z ^ (z >> 31)

    def uniform(self) -> float:
        """From [0, 1)."""
        return (self.bits() >> 11) * 2.0**-53

    def below(self, limit: int) -> int:
        """From 0, 1, ..., limit - 1."""
        return int(self.uniform() * limit)

    def normal(self) -> float:
        """Mean 0 and deviation 1, by the Box-Muller transform."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.uniform()))
        return radius * math.cos(2.0 * math.pi * self.uniform())


def stream(seed: int, *purpose: Purpose) -> Stream:
    return Stream(
        np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1, np.uint64).astype(np.uint64)
    )
