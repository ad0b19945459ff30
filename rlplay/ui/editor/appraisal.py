"""What a level under the brush is worth: its faults, or else its optimal values and policy."""

import os
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rlplay.arrays import Bools, Floats
from rlplay.errors import UserError
from rlplay.levelfile.build import build_world
from rlplay.levelfile.faults import Fault, faults_of
from rlplay.levelfile.level import GridLevel
from rlplay.study.finding import Finding
from rlplay.study.level_findings import level_findings
from rlplay.worlds.grid import GridWorld
from rlplay.worlds.solver import solve

MOST_FAULTS = 20


@dataclass(frozen=True, eq=False)
class Plan:
    """The optimal solution, by cell and not by state, so that it can be drawn over a later edit."""

    v: Floats  # [row, column]; NaN where nobody stands
    best: Bools  # [row, column, action]
    actions: tuple[str, ...]
    start_value: float
    n_states: int


@dataclass(frozen=True, eq=False)
class Appraisal:
    findings: list[Finding]
    plan: Plan | None = None  # None while the level cannot be run


def _finding(code: str, message: str) -> Finding:
    return Finding(code, "error", message[:1].upper() + message[1:])


def _told(fault: Fault, level: GridLevel) -> Finding:
    when = f"from step {level.changes[fault.stage - 1].step:,}, " if fault.stage else ""
    return _finding("fault", when + fault.message)


def appraise(level: GridLevel, stage: int) -> Appraisal:
    if faults := list(islice(faults_of(level), MOST_FAULTS)):
        return Appraisal([_told(fault, level) for fault in faults])
    try:
        first = build_world(level)
    except UserError as error:
        return Appraisal([_finding("too-large", str(error))])
    world = first.changes[stage - 1].world if stage else first
    assert isinstance(world, GridWorld)
    solution = solve(world.model, world.gamma)
    is_open = np.array([tile.kind not in ("wall", "cliff") for tile in world.tiles])[world.cells]
    v = np.where(is_open, solution.v[world.states], np.nan)
    best = solution.best[world.states] & is_open[..., None]
    plan = Plan(v, best, world.actions, solution.start_value, world.n_states)
    return Appraisal(level_findings(world, solution), plan)


def serve() -> None:
    """The child process: answers until its parent closes the pipe."""
    if sys.platform != "win32":
        os.nice(5)  # the keys come first
    with suppress(EOFError):
        while True:
            level, stage = pickle.load(sys.stdin.buffer)
            pickle.dump(appraise(level, stage), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
            sys.stdout.buffer.flush()
