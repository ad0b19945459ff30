"""What a run has come to."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from rlplay.arrays import Floats
from rlplay.debugger.evaluation import Evaluation, evaluating
from rlplay.debugger.run import Run
from rlplay.parts.settings import as_json
from rlplay.study.finding import Finding
from rlplay.study.pieces import in_pieces
from rlplay.study.tables import action_values, state_values
from rlplay.study.training import Training
from rlplay.text import counted, printable

if TYPE_CHECKING:
    from rlplay.worlds.solver import Solution

LAST_EPISODES = 100
CHEAP_TO_SOLVE = 50_000  # outcomes in the model


def mean_return(run: Run) -> float | None:
    returns = run.tally.latest(LAST_EPISODES)["earned"]
    return float(returns.mean()) if len(returns) else None


@dataclass
class Results:
    run: Run
    train_seconds: float
    greedy: Evaluation | None  # None if that was given up
    stopped_by: str | None = None
    interrupted: bool = False

    @classmethod
    def of(cls, training: Training, give_up: Callable[[], bool]) -> "Results":
        """Tries out the greedy policy, for as long as the caller is willing to wait."""
        greedy = None
        for greedy in evaluating(training.run.greedy()):
            if not greedy and give_up():
                break
        return cls(training.run, training.seconds, greedy, training.stopped_by, not training.done)

    @property
    def tabular(self) -> bool:
        return hasattr(self.run.agent.q, "values")

    @cached_property
    def q(self) -> Floats:
        return self.run.action_values()

    @cached_property
    def failed(self) -> bool:
        agent = self.run.agent
        learned = [self.q[self.run.world.legal]] if self.tabular else [agent.q.net.parameters, agent.loss]
        return not all(np.isfinite(numbers).all() for numbers in learned)

    @cached_property
    def optimum(self) -> "Solution | None":
        """For the world and discount now in force, where that takes no time worth mentioning."""
        model = self.run.world.model
        if not model or len(model.pair) > CHEAP_TO_SOLVE:
            return None
        from rlplay.worlds.solver import solve

        return solve(model, self.run.settings["gamma"])

    @cached_property
    def findings(self) -> list[Finding]:
        found = list(self._about_the_run())
        codes = {finding.code for finding in found}
        return found + [finding for finding in self._about_the_level() if finding.code not in codes]

    def _about_the_run(self) -> Iterator[Finding]:
        run, greedy, model = self.run, self.greedy, self.run.world.model
        if self.failed:
            message = "Some values are not finite. Lower the step size, or scale the rewards down."
            yield Finding("not-finite", "error", message)
        if run.step and not run.tally.place[0]["rewarded"]:
            message = (
                f"No reward in {counted(run.step, 'step')}, so there was nothing to learn from. "
                "Train for longer, or explore more: raise epsilon or q0."
            )
            yield Finding("no-reward", "warning", message)
        if greedy and model and model.terminated.any() and greedy.cut_off == greedy.episodes:
            message = (
                "The greedy policy never finished: each try ran into the limit of "
                f"{counted(run.settings['max_steps'], 'step')}. Train for longer, or lower the step size."
            )
            yield Finding("greedy-loop", "warning", message)

    def _about_the_level(self) -> list[Finding]:
        """These may explain a poor result, but do not make the run a failure."""
        run = self.run
        if run.recipe.source.text is None or run.settings["gamma"] != run.world.gamma or not self.optimum:
            return []
        from rlplay.study.level_findings import level_findings

        faults = (
            finding for finding in level_findings(run.world, self.optimum) if finding.severity != "note"
        )
        return [replace(finding, severity="warning") for finding in faults]

    def json_pieces(self) -> Iterator[bytes]:
        run, greedy = self.run, self.greedy
        fields = {
            "env": printable(run.recipe.source.name),
            "algorithm": run.algorithm.name,
            "seed": run.recipe.seed,
            "settings": {name: as_json(value) for name, value in run.settings.items()},
            "steps": run.step,
            "episodes": run.episodes,
            "train_seconds": self.train_seconds,
            "mean_return": mean_return(run),
            "greedy": greedy._asdict() if greedy else dict.fromkeys(Evaluation._fields),
            "stopped_by": self.stopped_by,
            "interrupted": self.interrupted,
            "findings": [asdict(finding) for finding in self.findings],
        }
        tables: dict[str, Callable[[slice], object]] = {}
        if run.world.kind != "continuous" or self.tabular:
            tables["v"] = partial(state_values, run.world, self.q.max(axis=1))
            tables["q"] = partial(action_values, run.world, self.q)
        return in_pieces(fields, tables, run.world.n_states)
