"""Something that the user should know about a world or a run."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    code: str  # stable, for scripts
    severity: Severity
    message: str  # what is so, and what to do about it
    step: int | None = None  # where in a run to look, if one step shows it


def merged(*groups: Iterable[Finding]) -> list[Finding]:
    """A later group speaks of a code only if no earlier one has, or to say something graver than a note."""
    found: list[Finding] = []
    for group in map(list, groups):
        alarms = {finding.code for finding in group if finding.severity != "note"}
        found = [finding for finding in found if finding.severity != "note" or finding.code not in alarms]
        said = {finding.code for finding in found}
        found += [finding for finding in group if finding.code not in said]
    return found


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))
