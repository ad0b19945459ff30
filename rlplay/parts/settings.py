"""Settings: one name, meaning and range across all algorithms."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from rlplay.errors import UserError
from rlplay.parts.schedule import Schedule

Settings = dict[str, Any]

MOST_SIZES = 32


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
        if "@" in text:
            ends, steps = text.split("@")
            start, end = ends.split("..", 1)
            return Schedule(form.read(start), form.read(end), whole(1, 10**15).read(steps))
        return Schedule(form.read(text), form.read(text))

    return Form(f"{form.expected}, or a ramp such as 0.5..0.05@10000", read)


def one_of(*words: str) -> Form:
    return Form(" or ".join(words), lambda text: words[words.index(text)])


def or_word(word: str, form: Form) -> Form:
    return Form(f"{word}, {form.expected}", lambda text: word if text == word else form.read(text))


def sizes(high: int, example: str) -> Form:
    def read(text: str) -> tuple[int, ...]:
        if text.count("x") >= MOST_SIZES:
            raise ValueError
        return tuple(map(whole(1, high).read, text.split("x")))

    return Form(f"up to {MOST_SIZES} sizes from 1 to {high:,} joined by x, such as {example}", read)


_ALL = (
    Setting("gamma", real(0, 1), "Discount: what a reward one step later is worth now.", "γ", True),
    Setting(
        "alpha", or_word("1/n", scheduled(real(0, 1))),
        "Step size: how far a value moves towards its target. 1/n averages all its targets.", "α", True,
    ),
    Setting("epsilon", scheduled(real(0, 1)), "The chance of a random action, not a best one.", "ε", True),
    Setting("q0", real(-1e12, 1e12), "What every value starts as. A high one makes the agent explore."),
    Setting(
        "visit", one_of("first", "every"),
        "Which visits to a state and action within an episode are learned from.", tunable=True,
    ),
    Setting("replay", whole(0, 1000), "Extra updates a step, from stored transitions."),
    Setting("buffer", whole(1, 10**7), "How many transitions are kept. The oldest gives way to the newest."),
    Setting("hidden", sizes(4096, "64x64"), "The widths of the network's hidden layers."),
    Setting(
        "inputs", one_of("one-hot", "one-hot-coordinates", "coordinates"),
        "How the network sees a state: an input for each state, for each row and column, or the numbers.",
    ),
    Setting("lr", scheduled(real(0, 1)), "Learning rate of the Adam optimiser.", "lr", True),
    Setting("batch", whole(1, 16384), "Transitions drawn for each gradient step."),
    Setting("warmup", whole(0, 10**12), "Steps of collecting before training starts.", tunable=True),
    Setting("train_every", whole(1, 10**9), "Steps between gradient steps.", tunable=True),
    Setting("target_every", whole(1, 10**9), "Steps between copies into the target network.", tunable=True),
    Setting("max_steps", whole(1, 10**7), "Time limit: an episode is cut off after this many steps."),
    Setting("bins", sizes(10**6, "12 or 6x6x12x12"), "How many ranges each observed number is cut into."),
)  # fmt: skip


class _Known(dict[str, Setting]):
    """Lists the shared settings. Those that users' own algorithms have declared can be looked up too."""

    declared: ClassVar[dict[str, Setting]] = {}

    def __missing__(self, name: str) -> Setting:
        return self.declared[name]


SETTINGS = _Known({setting.name: setting for setting in _ALL})
