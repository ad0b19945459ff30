import numpy as np
import pytest

from rlplay.errors import UserError
from rlplay.levelfile import read_level
from rlplay.worlds.solver import solve


def world_of(text, filename="level.txt", **tiles):
    return read_level(text, filename, tiles)


def grid(rows, rules="", tables=""):
    return world_of(f'{rules}\nmap = """\n{rows}\n"""\n{tables}', "level.toml")


def start_value(world):
    return solve(world.model, world.gamma).start_value


def value_map(world, **options):
    """Values laid out as the map, with NaN for walls."""
    v = solve(world.model, world.gamma, **options).v
    return np.where(world.states >= 0, v[world.states], np.nan)


def outcomes(world, label, action):
    """{(next state, reward, terminated): probability}"""
    model, found = world.model, {}
    state = [world.label(state) for state in range(world.n_states)].index(label)
    for i in model.outcomes(state, world.actions.index(action)):
        key = (world.label(model.next_state[i]), model.reward[i], model.terminated[i])
        found[key] = found.get(key, 0) + model.probability[i]
    return found


def refusal(text, filename="level.txt", **tiles):
    with pytest.raises(UserError) as caught:
        read_level(text, filename, tiles)
    return str(caught.value).split("\n")
