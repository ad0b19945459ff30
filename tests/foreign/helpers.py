from pathlib import Path

from rlplay.debugger.recipe import recipe
from rlplay.debugger.run import Run

FILE = Path(__file__).with_name("environments.py")
SMALL_DQN = {"hidden": 8, "batch": 4, "buffer": 40, "warmup": 6, "train_every": 2, "target_every": 10}


def named(name):
    return f"{FILE}:{name}"


def new_run(name, algorithm="q-learning", arguments=None, seed=0, mode="interpreted", **settings):
    settings = (SMALL_DQN if algorithm == "dqn" else {}) | settings
    return Run(recipe(named(name), algorithm, settings, seed, env_args=arguments), mode)


def recorded(run, steps):
    record = run.recorder(steps, 20 * steps)
    run.advance(run.step + steps, record=record)
    return record


def live(run):
    return run.tether.host.live.env
