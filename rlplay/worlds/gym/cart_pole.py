"""CartPole (Barto, Sutton and Anderson, 1983), with Gymnasium's constants and Euler steps."""

import math
from typing import NamedTuple

import numpy as np

from rlplay.arrays import Floats, Floats32
from rlplay.compilable import compilable
from rlplay.randomness import Stream
from rlplay.worlds.continuous import Bins, ContinuousWorld, between, bin_of, remember
from rlplay.worlds.gym.arguments import Arguments, Switch
from rlplay.worlds.world import Axis, Outcome

MAX_POSITION = 2.4
MAX_ANGLE = math.radians(12)
HALF_POLE = 0.5
_GRAVITY = 9.8
_POLE_MASS = 0.1
_MASS = 1.0 + _POLE_MASS
_FORCE = 10.0
_TICK = 0.02


class CartPoleArguments(Arguments, frozen=True, kw_only=True):
    sutton_barto_reward: Switch = False  # -1 for falling and otherwise 0, in place of 1 a step


@compilable
class CartPoleDynamics(NamedTuple):
    step_reward: float
    fall_reward: float
    bins: Bins
    chance: Stream
    physics: Floats  # position, velocity, angle, spin
    observation: Floats32
    previous: Floats32

    def reset(self) -> int:
        for axis in range(4):
            self.physics[axis] = between(-0.05, 0.05, self.chance)
        return _observe(self)

    def step(self, state: int, action: int) -> Outcome:
        remember(self.observation, self.previous)
        physics = self.physics
        position, velocity, angle, spin = physics[0], physics[1], physics[2], physics[3]
        sin, cos = math.sin(angle), math.cos(angle)
        force = _FORCE if action == 1 else -_FORCE

        push = (force + _POLE_MASS * HALF_POLE * (spin * spin) * sin) / _MASS
        spin_up = (_GRAVITY * sin - cos * push) / (HALF_POLE * (4 / 3 - _POLE_MASS * (cos * cos) / _MASS))
        speed_up = push - _POLE_MASS * HALF_POLE * spin_up * cos / _MASS

        physics[0] = position + _TICK * velocity
        physics[1] = velocity + _TICK * speed_up
        physics[2] = angle + _TICK * spin
        physics[3] = spin + _TICK * spin_up
        fell = bool(abs(physics[0]) > MAX_POSITION or abs(physics[2]) > MAX_ANGLE)
        return Outcome(_observe(self), self.fall_reward if fell else self.step_reward, fell, False)


@compilable
def _observe(world: CartPoleDynamics) -> int:
    for axis in range(4):
        world.observation[axis] = world.physics[axis]
    return bin_of(world.bins, world.observation)


class CartPole(ContinuousWorld):
    actions = ("0", "1")
    action_names = ("left", "right")
    action_symbols = ("←", "→")
    axes = (
        Axis("position", -MAX_POSITION, MAX_POSITION),
        Axis("velocity", -2.5, 2.5),
        Axis("angle", -0.21, 0.21),
        Axis("spin", -2.5, 2.5),
    )
    bins = (1, 6, 8, 16)
    telling_axes = (2, 3)

    def __init__(self, arguments: CartPoleArguments) -> None:
        super().__init__()
        self._rewards = (0.0, -1.0) if arguments.sutton_barto_reward else (1.0, 1.0)

    def dynamics(self, chance: Stream) -> CartPoleDynamics:
        return CartPoleDynamics(
            *self._rewards,
            self.binning(),
            chance,
            np.zeros(4),
            self.blank_observation(),
            self.blank_observation(),
        )
