"""Numbers for states. Which actions are allowed is part of a state, so its illegal entries never change."""

import copy
import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from rlplay.arrays import Floats, Ints
from rlplay.worlds.foreign.faults import Fault
from rlplay.worlds.foreign.observations import Observations

MOST_ENTRIES = 500_000  # of a table, which every checkpoint copies
MOST_ROWS = 100_000


def room_for(actions: int) -> int:
    return min(MOST_ROWS, MOST_ENTRIES // actions)


class States(ABC):
    def __init__(self, count: int, actions: int) -> None:
        self.legal = np.ones((count, actions), np.bool_)
        self.met = np.zeros(count, np.bool_)  # has been given a meaning
        self.ruled_out: dict[int, int] = {}  # for each state that has illegal actions, one of them
        self.overflowed = False
        self._numbers: dict[Any, int] = {}

    @abstractmethod
    def number(self, row: Floats, mask: bytes | None) -> int:
        """Without a mask, what is allowed does not matter: nothing is chosen there."""

    @abstractmethod
    def cells(self, states: Ints) -> Ints:
        """[state, axis]: whole numbers as they are, and real ones as their bin."""

    @abstractmethod
    def label(self, state: int) -> str: ...

    def copy(self) -> "States":
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray | dict | list):
                setattr(twin, name, value.copy())
        return twin

    def _add(self, key: Any, state: int, mask: bytes | None) -> int:
        self._numbers[key], self.met[state] = state, True
        if mask:
            self.legal[state] = np.frombuffer(mask, np.bool_)
            if 0 in mask:
                self.ruled_out[state] = mask.index(0)
        return state

    def _mask_label(self, state: int) -> str:
        return " mask " + "".join(map(str, self.legal[state].astype(int).tolist()))


def _too_many_masks() -> Fault:
    return Fault(
        "bad-mask",
        "The same observation comes with more different action masks than there is room for. "
        "Put what decides the mask into the observation, and return a mask from reset too.",
    )


class Listed(States):
    """Every observation has its number beforehand. One that comes with a second mask gets a second row."""

    def __init__(self, observations: Observations, actions: int, masked: bool) -> None:
        self._observations, self._low = observations, observations.low.astype(np.int64)
        self.sizes = (observations.high - observations.low + 1).astype(np.int64)
        self.count = int(self.sizes.prod())
        self._ranges = list(zip(self._low.tolist(), self.sizes.tolist(), strict=True))
        variants = min(2**actions - 1, room_for(actions) // self.count) if masked else 1
        super().__init__(self.count * variants, actions)

    def number(self, row: Floats, mask: bytes | None) -> int:
        index = 0
        for axis, (value, (low, size)) in enumerate(zip(row.tolist(), self._ranges, strict=True)):
            if not 0 <= value - low < size or value % 1:
                self._observations.stray(row)
                raise Fault("outside-space", self._observations.outside(axis, row))
            index = index * size + int(value) - low
        return index if mask is None else self.with_mask(index, mask)

    def with_mask(self, index: int, mask: bytes) -> int:
        state = self._numbers.get((index, mask))
        if state is not None:
            return state
        free = np.flatnonzero(~self.met[index :: self.count])
        if not len(free):
            raise _too_many_masks()
        return self._add((index, mask), index + self.count * int(free[0]), mask)

    def cells(self, states: Ints) -> Ints:
        return np.asarray(np.stack(np.unravel_index(states % self.count, self.sizes), axis=1) + self._low)

    def label(self, state: int) -> str:
        name = ",".join(map(str, self.cells(np.array([state]))[0].tolist()))
        return name + self._mask_label(state) if state >= self.count else name

    def take(self, state: int, cells: Ints, mask: bytes) -> None:
        self._add((state % self.count, mask), state, mask)


class Seen(States):
    """Numbered in the order met. Once the rows run out, new states share one for each mask."""

    def __init__(self, real: Any, ranges: Floats, bins: tuple[int, ...], actions: int) -> None:
        super().__init__(room_for(actions), actions)
        counts = np.ones(len(real))
        counts[real] = bins
        self._real, self._origin = real, np.where(real, ranges[0], 0.0)
        self._per_unit = np.where(real, counts / (ranges[1] - ranges[0]), 1.0)
        self._least, self._most = np.where(real, 0.0, -(2.0**62)), np.where(real, counts - 1, 2.0**62)
        self._keys: list[bytes] = []
        self._firsts: dict[bytes, int] = {}
        self._open = b"\1" * actions
        self._roomy = len(self.met) - min(2**actions, len(self.met) // 8)

    def number(self, row: Floats, mask: bytes | None) -> int:
        places = np.minimum(np.maximum((row - self._origin) * self._per_unit, self._least), self._most)
        cells = places.astype(np.int64).tobytes()
        state = self._firsts.get(cells) if mask is None else None
        if state is None:
            state = self._numbers.get((cells, mask or self._open))
        return self._new(cells, mask or self._open) if state is None else state

    def _new(self, cells: bytes, mask: bytes) -> int:
        state = len(self._keys)
        key = (cells if state < self._roomy else b"", mask)
        if key in self._numbers:
            return self._numbers[key]
        if state == len(self.met):
            raise _too_many_masks()
        self.overflowed = state >= self._roomy
        self._keys.append(cells)
        self._firsts.setdefault(cells, state)
        return self._add(key, state, mask)

    def cells(self, states: Ints) -> Ints:
        blank = bytes(8 * len(self._real))
        keys = (self._keys[state] if state < len(self._keys) else blank for state in states.tolist())
        return np.frombuffer(b"".join(keys), np.int64).reshape(len(states), len(self._real))

    def centres(self, states: Ints) -> Floats:
        return np.asarray(self._origin + (self.cells(states) + 0.5 * self._real) / self._per_unit)

    def label(self, state: int) -> str:
        if state >= len(self._keys):
            return "unseen"
        if state >= self._roomy:
            return "others" + self._mask_label(state) * bool(self.ruled_out)
        name = ",".join(map(str, np.frombuffer(self._keys[state], np.int64).tolist()))
        return name if self._firsts[self._keys[state]] == state else name + self._mask_label(state)

    def take(self, state: int, cells: Ints, mask: bytes) -> None:
        if self._new(cells.astype(np.int64).tobytes(), mask) != state:
            raise ValueError("the states are out of order")


def can_list(observations: Observations, actions: int, masked: bool) -> bool:
    sizes = (observations.high - observations.low + 1).tolist()
    return not observations.real.any() and math.prod(sizes) * (4 if masked else 1) <= room_for(actions)
