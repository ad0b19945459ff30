"""Findings, for people to read in a terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from rlplay.study.finding import Finding
from rlplay.text import printable

_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "cyan"}


def print_findings(console: Console, findings: Iterable[Finding], jump: str = "") -> None:
    """`jump` is what to say before a finding's step."""
    for finding in findings:
        heading = (f"{finding.severity} ({finding.code}): ", _STYLES[finding.severity])
        console.print(Text.assemble(heading, printable(finding.message)), soft_wrap=not console.is_terminal)
        if jump and finding.step is not None:
            console.print(Text(f"  {jump} {finding.step}", "dim"), soft_wrap=True)
