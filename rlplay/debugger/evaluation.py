"""How good the greedy policy is, apart from the exploring one that training follows."""

from typing import NamedTuple

import numpy as np

from rlplay.debugger.run import Run
from rlplay.engine.stepper import FOREVER

EPISODES = 100
FEWEST_EPISODES = 5
STEP_BUDGET = 100_000


class Evaluation(NamedTuple):
    mean_return: float
    mean_length: float
    episodes: int
    cut_off: int  # how many of them ran into the time limit


def evaluate(trial: Run) -> Evaluation:
    """Play out `Run.greedy()`. Fewer episodes are played where they are all alike or very long."""
    model = trial.world.model
    trial.advance(until_episode=1)
    while trial.episodes < EPISODES and trial.step < STEP_BUDGET:
        played = trial.tally.latest(EPISODES)
        alike = np.ptp(played["length"]) == 0 and np.ptp(played["earned"]) == 0
        if trial.episodes >= FEWEST_EPISODES and alike and model and model.deterministic:
            break
        trial.advance(FOREVER, trial.episodes + 1)
    played = trial.tally.latest(EPISODES)
    cut_off = int(np.sum(played["length"] >= trial.settings["max_steps"]))
    return Evaluation(float(played["earned"].mean()), float(played["length"].mean()), len(played), cut_off)
