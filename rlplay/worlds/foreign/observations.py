"""An observation of any supported space as one row of numbers, checked against that space."""

import reprlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from rlplay.arrays import Floats
from rlplay.errors import UserError
from rlplay.text import number
from rlplay.worlds.foreign.faults import Fault

MOST_NUMBERS = 1024
LARGEST = float(np.finfo(np.float32).max)
_NUMERIC = (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Box)


class Field(NamedTuple):
    name: str
    path: tuple[Any, ...]  # the keys that lead to it
    shape: tuple[int, ...]
    place: slice  # in the row


def _leaves(space: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces):
            yield from _leaves(part, (*path, key))
    else:
        yield path, space


def _name(path: tuple[Any, ...]) -> str:
    name = "".join(f".{key}" if isinstance(key, str) else f"[{key}]" for key in path)
    return name[1:] if name.startswith(".") else f"observation{name}"


def _bounds(space: Any) -> tuple[Any, Any]:
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape), np.ones(space.shape)
    return space.start, space.start + (space.n if isinstance(space, spaces.Discrete) else space.nvec) - 1


class Observations:
    def __init__(self, name: str, space: Any) -> None:
        leaves = list(_leaves(space))
        self.left_out = {_name(path): path for path, leaf in leaves if not isinstance(leaf, _NUMERIC)}
        numeric = [(path, leaf) for path, leaf in leaves if isinstance(leaf, _NUMERIC)]
        sizes = [int(np.prod(leaf.shape or ())) for _, leaf in numeric]
        if not sum(sizes):
            raise UserError(
                f"{name}: cannot learn from observations in {reprlib.repr(space)}. Use Gymnasium's Discrete, "
                "MultiDiscrete, MultiBinary or Box, or a Tuple or Dict of those."
            )
        if sum(sizes) > MOST_NUMBERS:
            raise UserError(
                f"{name}: an observation has {sum(sizes):,} numbers; the limit is {MOST_NUMBERS:,}. Shrink "
                "it with a wrapper such as ResizeObservation, in a function that you name as file.py:make."
            )
        ends = np.cumsum(sizes).tolist()
        self.fields = [
            Field(_name(path), path, tuple(leaf.shape or ()), slice(end - size, end))
            for (path, leaf), size, end in zip(numeric, sizes, ends, strict=True)
        ]
        self.names = [
            field.name + (f"[{','.join(map(str, index))}]" if index else "")
            for field in self.fields
            for index in np.ndindex(field.shape)
        ]
        low, high = zip(*(_bounds(leaf) for _, leaf in numeric), strict=True)
        self.low, self.high = (
            np.concatenate([np.ravel(part) for part in side], dtype=float).clip(-LARGEST, LARGEST)
            for side in (low, high)
        )
        self.boxed = np.repeat([isinstance(leaf, spaces.Box) for _, leaf in numeric], sizes)
        self.real = np.repeat([np.dtype(leaf.dtype).kind == "f" for _, leaf in numeric], sizes)
        # A bound is rounded to its Box's precision, and the environment's own number may not be.
        self._floor = (self.low - self.real * 1e-6 * np.abs(self.low)).clip(-LARGEST)
        self._ceiling = (self.high + self.real * 1e-6 * np.abs(self.high)).clip(None, LARGEST)
        self.is_plain_number = isinstance(space, spaces.Discrete)

    def row(self, observation: Any) -> Floats:
        """A copy, since many environments edit one array in place."""
        row = np.empty(len(self.names))
        for name, path, shape, place in self.fields:
            try:
                value = observation
                for key in path:
                    value = value[key]
                numbers = np.asarray(value, float).ravel()
            except (LookupError, TypeError, ValueError):
                numbers = row[:0]
            if len(numbers) != place.stop - place.start:
                wanted = f"numbers of shape {shape}" if shape else "one number"
                raise Fault(
                    "outside-space",
                    f"{name} should be {wanted}, but the environment returned {reprlib.repr(observation)}. "
                    "Make observation_space and the observations agree.",
                )
            row[place] = numbers
        return row

    def stray(self, row: Floats) -> str:
        """Which number lies outside its space, if any does. One that is not finite is a Fault."""
        inside = (row >= self._floor) & (row <= self._ceiling)
        if np.count_nonzero(inside) == len(row):
            return ""
        if not (finite := np.abs(row) <= LARGEST).all():
            axis = int(np.argmin(finite))
            raise not_finite(self.names[axis], row[axis])
        return self.outside(int(np.argmin(inside)), row)

    def outside(self, axis: int, row: Floats) -> str:
        low, high = (
            number(x if abs(x) < LARGEST else x * np.inf, 7) for x in (self.low[axis], self.high[axis])
        )
        return (
            f"{self.names[axis]} is {number(row[axis], 7)}, outside its space, which is "
            f"{'' if self.real[axis] else 'the whole numbers '}from {low} to {high}. "
            "Widen observation_space, or keep the observation within it."
        )


def not_finite(name: str, value: float) -> Fault:
    return Fault(
        "not-finite",
        f"The environment returned {name} = {number(value)}. Look there for a division by 0 or an overflow.",
    )
