"""Something that the user should know about a world or a run."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    code: str  # stable, for scripts
    severity: Severity
    message: str  # what is so, and what to do about it
    step: int | None = None  # where in a run to look, if one step shows it
