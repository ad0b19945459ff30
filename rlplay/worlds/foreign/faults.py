"""What can go wrong in someone else's environment."""

import traceback
from pathlib import Path

from rlplay.errors import UserError

_OURS = str(Path(__file__).parents[2] / "_")[:-1]
_PLUMBING = ("<frozen ", "/importlib/", "/gymnasium/core.py", "/wrappers/common.py", "/envs/registration.py")


class Fault(UserError):
    """The environment failed at `step`, which the run therefore cannot take."""

    def __init__(self, code: str, cause: str, step: int = 0) -> None:
        super().__init__(cause)
        self.code, self.cause, self.step = code, cause, step

    def __str__(self) -> str:
        return f"Step {self.step:,} was not taken, and nothing was learned from it. {self.cause}"


class OffTape(UserError):
    """A part of the past was asked for that the tape does not hold."""


def own_traceback(error: BaseException) -> str:
    """As Python would print it, but with the environment's frames alone."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if not frame.filename.startswith(_OURS)
        and not any(part in Path(frame.filename).as_posix() for part in _PLUMBING)
    ]
    return "".join(report.format()).rstrip()


def raised(error: BaseException, where: str) -> Fault:
    return Fault("environment-error", f"The environment raised an error in {where}:\n{own_traceback(error)}")
