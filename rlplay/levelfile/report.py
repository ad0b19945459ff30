"""Everything that is wrong with a file, or was assumed about it, gathered with its place."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, NoReturn

from rlplay.errors import UserError
from rlplay.text import one_line

MOST_SHOWN = 40


class Place(NamedTuple):
    """Both count from 1."""

    line: int
    column: int


TOP = Place(1, 1)


class Remark(NamedTuple):
    """Something assumed while reading. It is a warning where the author may have meant otherwise."""

    code: str
    severity: Literal["warning", "note"]
    message: str


def quoted(text: str) -> str:
    return repr(text if len(text) <= 30 else text[:29] + "…")


@dataclass(frozen=True)
class Report:
    filename: str
    in_file: Callable[[Place], Place] = lambda place: place
    faults: list[tuple[Place, str]] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    draft: bool = False  # read for an editor, which takes a level that is only unfinished

    def within(self, in_file: Callable[[Place], Place]) -> "Report":
        """The same report, for a reader that sees only a part of the file."""
        return replace(self, in_file=in_file)

    @property
    def full(self) -> bool:
        """More faults would not be shown, so there is no need to look for them."""
        return len(self.faults) > MOST_SHOWN

    def fault(self, place: Place, message: str) -> None:
        if not self.full and (fault := (self.in_file(place), message)) not in self.faults:
            self.faults.append(fault)

    def warn(self, place: Place, code: str, message: str) -> None:
        self.remarks.append(Remark(code, "warning", self._placed(self.in_file(place), message)))

    def note(self, place: Place, code: str, message: str) -> None:
        self.remarks.append(Remark(code, "note", self._placed(self.in_file(place), message)))

    def give_up(self, place: Place, message: str) -> NoReturn:
        """A fault that leaves nothing more to read."""
        self.fault(place, message)
        raise self._error()

    def stop_if_faulty(self, advice: str = "") -> None:
        if self.faults:
            raise self._error(advice)

    def _placed(self, place: Place, message: str) -> str:
        return one_line(f"{self.filename}:{place.line}:{place.column}: {message}")

    def _error(self, advice: str = "") -> UserError:
        shown = sorted(self.faults[:MOST_SHOWN], key=lambda fault: fault[0])
        lines = [self._placed(place, message) for place, message in shown]
        if self.full:
            lines.append(f"These are the first {MOST_SHOWN} faults; there are more.")
        return UserError("\n".join([*lines, one_line(advice)] if advice else lines))
