"""MountainCar (Moore, 1990; Sutton & Barto, example 10.1), with Gymnasium's constants."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from rlplay.arrays import Floats, Floats32
from rlplay.compilable import compilable
from rlplay.randomness import Stream
from rlplay.worlds.continuous import Bins, ContinuousWorld, between, bin_of, remember
from rlplay.worlds.gym.arguments import Arguments
from rlplay.worlds.world import Axis, Outcome

LEFT_END, RIGHT_END = -1.2, 0.6
GOAL = 0.5
MAX_SPEED = 0.07
_ENGINE = 0.001
_GRAVITY = 0.0025


class MountainCarArguments(Arguments, frozen=True, kw_only=True):
    goal_velocity: Annotated[
        float, Meta(ge=-MAX_SPEED, le=MAX_SPEED, description=f"a number from {-MAX_SPEED} to {MAX_SPEED}")
    ] = 0.0


@compilable
class MountainCarDynamics(NamedTuple):
    goal_velocity: float
    bins: Bins
    chance: Stream
    physics: Floats  # position, velocity
    observation: Floats32
    previous: Floats32

    def reset(self) -> int:
        return _move_to(self, between(-0.6, -0.4, self.chance), 0.0)

    def step(self, state: int, action: int) -> Outcome:
        remember(self.observation, self.previous)
        position, velocity = self.physics[0], self.physics[1]
        velocity += (action - 1) * _ENGINE - _GRAVITY * math.cos(3 * position)
        velocity = min(max(velocity, -MAX_SPEED), MAX_SPEED)
        position = min(max(position + velocity, LEFT_END), RIGHT_END)
        if position == LEFT_END and velocity < 0:
            velocity = 0.0
        arrived = bool(position >= GOAL and velocity >= self.goal_velocity)
        return Outcome(_move_to(self, position, velocity), -1.0, arrived, False)


@compilable
def _move_to(world: MountainCarDynamics, position: float, velocity: float) -> int:
    world.physics[0] = world.observation[0] = position
    world.physics[1] = world.observation[1] = velocity
    return bin_of(world.bins, world.observation)


class MountainCar(ContinuousWorld):
    actions = ("0", "1", "2")
    action_names = ("left", "coast", "right")
    action_symbols = ("←", "•", "→")
    axes = (Axis("position", LEFT_END, RIGHT_END), Axis("velocity", -MAX_SPEED, MAX_SPEED))
    bins = (18, 14)
    telling_axes = (0, 1)

    def __init__(self, arguments: MountainCarArguments) -> None:
        super().__init__()
        self._goal_velocity = arguments.goal_velocity

    def dynamics(self, chance: Stream) -> MountainCarDynamics:
        return MountainCarDynamics(
            self._goal_velocity,
            self.binning(),
            chance,
            np.zeros(2),
            self.blank_observation(),
            self.blank_observation(),
        )
