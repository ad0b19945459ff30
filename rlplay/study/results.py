"""What a run has come to."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlplay.arrays import Floats
from rlplay.debugger.evaluation import Evaluation
from rlplay.debugger.run import Run
from rlplay.parts.settings import as_json
from rlplay.study.finding import Finding
from rlplay.study.tables import action_values, state_values
from rlplay.text import counted

LAST_EPISODES = 100


@dataclass
class Results:
    run: Run
    train_seconds: float
    greedy: Evaluation | None  # None if that was interrupted
    stopped_by: str | None

    @property
    def mean_return(self) -> float | None:
        returns = self.run.tally.latest(LAST_EPISODES)["earned"]
        return float(returns.mean()) if len(returns) else None

    @cached_property
    def q(self) -> Floats:
        return self.run.action_values()

    @cached_property
    def findings(self) -> list[Finding]:
        run, greedy, found = self.run, self.greedy, []
        learned = self.q[run.world.legal] if hasattr(run.agent.q, "values") else run.agent.q.net.parameters
        if not np.isfinite(learned).all():
            message = "Some values are not finite. Lower the step size, or scale the rewards down."
            found.append(Finding("not-finite", "error", message))
        if run.step and not run.tally.place[0]["rewarded"]:
            message = (
                f"No reward in {counted(run.step, 'step')}, so there was nothing to learn from. "
                "Train for longer, or explore more: raise epsilon or q0."
            )
            found.append(Finding("no-reward", "warning", message))
        model = run.world.model
        if greedy and model and model.terminated.any() and greedy.cut_off == greedy.episodes:
            message = (
                f"The greedy policy never finished: each try ran into the limit of {run.settings['max_steps']:,} "
                "steps. Train for longer, or with a smaller step size."
            )
            found.append(Finding("greedy-loop", "warning", message))
        return found

    def as_json(self) -> dict[str, Any]:
        run, greedy = self.run, self.greedy
        document: dict[str, Any] = {
            "env": run.recipe.source.name,
            "algorithm": run.algorithm.name,
            "seed": run.recipe.seed,
            "settings": {name: as_json(value) for name, value in run.settings.items()},
            "steps": run.step,
            "episodes": run.episodes,
            "train_seconds": self.train_seconds,
            "mean_return": self.mean_return,
            "greedy": greedy._asdict() if greedy else dict.fromkeys(Evaluation._fields),
            "stopped_by": self.stopped_by,
            "findings": [asdict(finding) for finding in self.findings],
        }
        if run.world.kind != "continuous" or hasattr(run.agent.q, "values"):
            document["v"] = state_values(run.world, self.q.max(axis=1))
            document["q"] = action_values(run.world, self.q)
        return document
