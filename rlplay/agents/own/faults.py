"""What goes wrong in a user's code, told without rlplay's own frames."""

import traceback
from pathlib import Path

from rlplay.worlds.foreign.faults import Fault

KEEP_IT = "Rewinding would not restore it. Keep it in the class, as a number, an array or a rlplay.table()."
_PACKAGE = Path(__file__).parents[2]
_CURES = {
    "read-only": "Change the table one entry at a time, as in: self.q[state, action] = value",
    "has no attribute 'n_": "The table's size is self.q.shape: (states, actions).",
}


class AlgorithmError(Fault):
    """The user's algorithm failed at `step`. The run stands at the end of the step before."""

    def __init__(self, cause: str, step: int) -> None:
        super().__init__("algorithm-error", cause, step)


class Misuse(Exception):
    """The user's code asked for something that an agent cannot do. The message has the cure."""


def own_traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link:
        link.stack[:] = [frame for frame in link.stack if not _is_ours(frame.filename)]
        link = link.__cause__ or link.__context__
    text = "".join(report.format()).rstrip().replace(f"{__name__}.{Misuse.__name__}: ", "")
    return "\n".join([text, *(cure for sign, cure in _CURES.items() if sign in str(error))])


def _is_ours(filename: str) -> bool:
    return Path(filename).is_relative_to(_PACKAGE) or filename.startswith(("<frozen", "<rlplay"))
