"""What is wrong with an environment that is called through Gymnasium."""

from rlplay.catalog import Source
from rlplay.debugger.run import Run
from rlplay.errors import UserError
from rlplay.study.finding import Finding


def foreign_findings(run: Run) -> list[Finding]:
    """What the run has met so far. Built-in worlds have nothing to report."""
    found = []
    if fault := run.fault:
        # The step itself was never taken, so the place to look is just before it.
        found.append(Finding(fault.code, "error", str(fault), fault.step - 1))
    if not run.tether:
        return found
    host = run.tether.host
    if not found and (fault := host.trial_fault):
        found.append(Finding(fault.code, "error", f"While the greedy policy was tried out: {fault.cause}"))
    if host.stray:
        found.append(Finding("outside-space", "warning", host.stray[1], host.stray[0]))
    if host.full_at is not None and run.tabular:
        message = (
            f"The table's {run.world.n_states:,} rows are used up, so every state that is new from here on "
            "shares a row with the others. Use fewer bins or a smaller observation, or a network: -a dqn."
        )
        found.append(Finding("table-full", "warning", message, host.full_at))
    if host.breaks:
        message = (
            "The same seed and actions did not bring the environment back to where the run was, so it went "
            f"on from a new episode. {_CURE}"
        )
        found.append(Finding("not-repeatable", "warning", message, host.breaks[0]))
    return found


_CURE = "Call super().reset(seed=seed) in reset, and draw every random number from self.np_random."


def repeatability_findings(source: Source, seed: int) -> list[Finding]:
    """Whether the same seed and actions give the same results on two fresh instances."""
    if not source.foreign:
        return []
    from rlplay.worlds.foreign.repeating import first_difference
    from rlplay.worlds.foreign.world import ForeignWorld

    try:
        difference = first_difference(ForeignWorld(source.name, source.env_args, quiet=True), seed)
    except UserError:
        return []  # whoever opens the world reports that
    message = (
        f"Two fresh instances, given the same seed and actions, gave {difference}, so no run can be "
        f"repeated. {_CURE}"
    )
    return [Finding("not-repeatable", "warning", message)] if difference else []
