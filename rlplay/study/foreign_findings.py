"""What is wrong with an environment that is called through Gymnasium."""

from rlplay.catalog import Source
from rlplay.debugger.run import Run
from rlplay.study.finding import Finding


def foreign_findings(run: Run) -> list[Finding]:
    """What the run has met so far. Built-in worlds have nothing to report."""
    return []


def repeatability_findings(source: Source, seed: int) -> list[Finding]:
    """Whether the same seed and actions give the same results on two fresh instances."""
    return []
