"""A world looked over before use: how it was read, its best value and its faults."""

from dataclasses import asdict, dataclass
from typing import Any

from rlplay.catalog import Source
from rlplay.levelfile import read
from rlplay.levelfile.summary import summary
from rlplay.study.exact import worth_solving
from rlplay.study.finding import Finding, gravest_first, merged
from rlplay.study.level_findings import level_findings
from rlplay.study.playtest import Playtest, playtest
from rlplay.text import finite_or_none
from rlplay.worlds.solver import Solution, solve
from rlplay.worlds.world import World


@dataclass(frozen=True)
class Inspection:
    world: World
    format: str
    rules: dict[str, Any]
    solution: Solution | None  # where the world has a model that is not too costly to solve
    played: Playtest
    findings: list[Finding]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.world.name,
            "format": self.format,
            "states": None if self.world.kind == "continuous" else self.world.n_states,
            "actions": len(self.world.actions),
            "rules": self.rules,
            "start_value": finite_or_none(self.solution.start_value) if self.solution else None,
            "random_play": {
                "steps": self.played.steps,
                "episodes": self.played.episodes,
                "cut_off": self.played.cut_off,
                "mean_return": self.played.mean_return,
            },
            "findings": [asdict(finding) for finding in self.findings],
        }


def inspect(source: Source, seed: int = 0) -> Inspection:
    reading = None if source.text is None else read(source.text, source.filename, source.tiles)
    world = reading.world if reading else source.open()
    rules = {"gamma": world.gamma, "max_steps": world.max_steps, **source.env_args}
    if reading and reading.level:
        rules = summary(reading.level)
    solution = solve(world.model, world.gamma) if world.model and worth_solving(world) else None
    played = playtest(source, world, solution, seed)
    findings = gravest_first(merged(level_findings(world, solution), played.findings))
    if reading:
        findings += [Finding(*remark) for remark in reading.remarks]
    return Inspection(world, reading.format if reading else "gymnasium", rules, solution, played, findings)
