"""Settings: one name, meaning and range across all algorithms."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rlplay.errors import UserError
from rlplay.parts.schedule import Schedule

Settings = dict[str, Any]


@dataclass(frozen=True)
class Form:
    """What a value may look like. `read` raises ValueError for anything else."""

    expected: str
    read: Callable[[str], Any]


@dataclass(frozen=True)
class Setting:
    name: str
    form: Form
    help: str
    symbol: str = ""  # those with one stand in the app's header
    tunable: bool = False  # may change in mid-run

    def read(self, text: str) -> Any:
        try:
            return self.form.read(text.strip().lower())
        except ValueError:
            raise UserError(f"{self.name}={text}: expected {self.form.expected}.") from None


def written(value: Any) -> str:
    """A value as the user would type it."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "x".join(map(str, value)) if type(value) is tuple else str(value)


def as_json(value: Any) -> Any:
    if isinstance(value, Schedule) and not value.steps:
        return value.end
    return written(value) if isinstance(value, tuple) else value


def real(low: float, high: float) -> Form:
    def read(text: str) -> float:
        if not low <= float(text) <= high:
            raise ValueError
        return float(text)

    return Form(f"a number from {low:g} to {high:g}", read)


def whole(low: int, high: int) -> Form:
    def read(text: str) -> int:
        value = real(low, high).read(text)
        if value != math.floor(value):
            raise ValueError
        return int(value)

    return Form(f"a whole number from {low:,} to {high:,}", read)


def scheduled(form: Form) -> Form:
    def read(text: str) -> Schedule:
        if ramp := re.fullmatch(r"(.+?)\.\.(.+)@(.+)", text):
            return Schedule(form.read(ramp[1]), form.read(ramp[2]), whole(1, 10**15).read(ramp[3]))
        return Schedule(form.read(text), form.read(text))

    return Form(f"{form.expected}, or a ramp such as 0.5..0.05@10000", read)


def one_of(*words: str) -> Form:
    return Form(" or ".join(words), lambda text: words[words.index(text)])


def or_word(word: str, form: Form) -> Form:
    return Form(f"{word}, {form.expected}", lambda text: word if text == word else form.read(text))


def sizes(high: int, example: str) -> Form:
    each = whole(1, high)
    return Form(
        f"sizes from 1 to {high:,} joined by x, such as {example}",
        lambda text: tuple(each.read(part) for part in text.split("x")),
    )


_ALL = (
    Setting("gamma", real(0, 1), "Discount: what a reward one step later is worth now.", "γ", True),
    Setting(
        "alpha", or_word("1/n", scheduled(real(0, 1))),
        "Step size: how far a value moves towards its target. 1/n averages all its targets.", "α", True,
    ),
    Setting("epsilon", scheduled(real(0, 1)), "The chance of a random action in place of a best one.", "ε", True),
    Setting("q0", real(-1e12, 1e12), "What every value starts as. A high one makes the agent try everything."),
    Setting(
        "visit", one_of("first", "every"),
        "Which visits to a state and action within an episode are learned from.", tunable=True,
    ),
    Setting("replay", whole(0, 1000), "Extra updates a step, from stored transitions."),
    Setting("buffer", whole(1, 10**7), "How many transitions are kept. The oldest makes room for the newest."),
    Setting("hidden", sizes(4096, "64x64"), "The widths of the network's hidden layers."),
    Setting(
        "inputs", one_of("one-hot", "one-hot-coordinates", "coordinates"),
        "How the network sees a state: an input for each state, for each row and column, or just the numbers.",
    ),
    Setting("lr", scheduled(real(0, 1)), "Learning rate of the Adam optimiser.", "lr", True),
    Setting("batch", whole(1, 16384), "Transitions drawn for each gradient step."),
    Setting("warmup", whole(0, 10**12), "Steps of collecting before training starts.", tunable=True),
    Setting("train_every", whole(1, 10**9), "Steps between gradient steps.", tunable=True),
    Setting("target_every", whole(1, 10**9), "Steps between copies into the target network.", tunable=True),
    Setting("max_steps", whole(1, 10**7), "Time limit: an episode is cut off after this many steps."),
    Setting("bins", sizes(10**6, "12 or 6x6x12x12"), "How many ranges each axis of the observation is cut into."),
)  # fmt: skip
SETTINGS = {setting.name: setting for setting in _ALL}
