"""A number that stays put, or moves in a straight line."""

from typing import NamedTuple

from rlplay.compilable import compilable


@compilable
class Schedule(NamedTuple):
    start: float
    end: float
    steps: int = 0
    origin: int = 0  # the steps that had passed when it was set

    def at(self, step: int) -> float:
        """The value during `step`, counting from 1."""
        passed = step - 1 - self.origin
        if passed >= self.steps:
            return self.end
        return self.start + (self.end - self.start) * (passed / self.steps)

    def __str__(self) -> str:
        start, end = (repr(value).removesuffix(".0") for value in (self.start, self.end))
        return f"{start}..{end}@{self.steps}" if self.steps else end
