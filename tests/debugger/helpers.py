import numpy as np

from rlplay.catalog import Source
from rlplay.debugger.recipe import Interventions, Recipe, recipe
from rlplay.debugger.run import Run
from rlplay.parts.settings import written

SMALL_DQN = {"hidden": 8, "batch": 4, "buffer": 40, "warmup": 6, "train_every": 2, "target_every": 10}
# Every registered algorithm, at sizes that the interpreter gets through quickly.
SMALL = {"dqn": SMALL_DQN}
REPLAYING = {"replay": 2, "buffer": 30}

# At step 30 the middle row turns to wall and hole, wherever the agent is.
SHIFTING = '''
slip = 0.2
map = """
S . .
. . .
. . G
"""
[[change]]
step = 30
map = """
S . .
# H .
. . G
"""
'''


def level(text, filename="level.toml"):
    return Source(filename, text, filename)


def new_run(env, algorithm="q-learning", seed=0, mode="interpreted", **settings):
    """`env` is a name or a Source."""
    settings = {name: written(value) for name, value in (SMALL.get(algorithm, {}) | settings).items()}
    if isinstance(env, Source):
        return Run(Recipe(env, algorithm, settings, seed), mode)
    return Run(recipe(env, algorithm, settings, seed), mode)


def straight(run, steps, interventions=None):
    """The same recipe played once, forwards, with no session."""
    fresh = Run(run.recipe, "interpreted")
    fresh.interventions = interventions or Interventions()
    fresh.advance(steps)
    return fresh


def full_record(run, steps):
    """Every step and event of a fresh copy of `run`."""
    fresh = straight(run, 0, run.interventions)
    record = fresh.recorder(steps, 10 * steps)
    fresh.advance(steps, record=record)
    assert fresh.step == steps
    return record.steps, record.events[: record.used[1]]


def result_of(job):
    while True:
        try:
            next(job)
        except StopIteration as stop:
            return stop.value


def plain(value):
    """Records as lists, since their padding bytes mean nothing."""
    return repr(np.asarray(value).tolist())
