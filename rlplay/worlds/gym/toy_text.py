"""Turns the table `P` of a Gymnasium toy-text environment into a model."""

from typing import Any

import msgspec
import numpy as np

from rlplay.arrays import Bools
from rlplay.worlds.gym.arguments import Arguments
from rlplay.worlds.model import Model


def original(name: str, arguments: Arguments) -> Any:
    """Gymnasium's own environment, without wrappers."""
    import gymnasium

    return gymnasium.make(name, disable_env_checker=True, **msgspec.structs.asdict(arguments)).unwrapped


def model_of(env: Any, terminal: Bools, intended: int) -> Model:
    """`P` goes on from terminal states, so they must be named.

    Where an action has several outcomes, the one at index `intended` is what it asked for.
    """
    n_actions = int(env.action_space.n)
    rows = []
    for state in np.flatnonzero(~terminal).tolist():
        for action, outcomes in sorted(env.P[state].items()):
            asked = outcomes[intended if len(outcomes) > 1 else 0]
            rows += [
                (state * n_actions + action, *outcome, outcome[1:] != asked[1:])
                for outcome in outcomes
                if outcome[0] > 0
            ]
    pair, probability, next_state, reward, terminated, slipped = zip(*rows, strict=True)
    return Model(
        n_states=len(terminal),
        n_actions=n_actions,
        pair=np.array(pair),
        probability=np.array(probability, np.float64),
        next_state=np.array(next_state),
        reward=np.array(reward, np.float64),
        terminated=np.array(terminated, np.bool_),
        slipped=np.array(slipped, np.bool_),
        start=np.array(env.initial_state_distrib, np.float64),
    )
