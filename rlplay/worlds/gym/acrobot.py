"""Acrobot (Sutton, 1996), with the book's equations and one Runge-Kutta step a move, as in Gymnasium."""

import math
from typing import NamedTuple

import numpy as np

from rlplay.arrays import Floats, Floats32, Ints
from rlplay.compilable import compilable
from rlplay.randomness import Stream
from rlplay.worlds.continuous import Bins, ContinuousWorld, between, bin_of, remember
from rlplay.worlds.world import Axis, Outcome

GOAL_HEIGHT = 1.0  # of the tip, above the shoulder; each link is 1 long
_GRAVITY = 9.8
_TICK = 0.2
_MAX_SHOULDER_SPIN, _MAX_ELBOW_SPIN = 4 * math.pi, 9 * math.pi

# The shoulder's angle from straight down, the elbow's angle from straight, and the spin of each.
Motion = tuple[float, float, float, float]


@compilable
def _rates(motion: Motion, torque: float) -> Motion:
    """How fast each part changes, for links of mass 1, length 1 and moment of inertia 1."""
    shoulder, elbow, shoulder_spin, elbow_spin = motion
    sin, cos = math.sin(elbow), math.cos(elbow)
    inertia, coupling, forearm_inertia = 3.5 + cos, 1.25 + 0.5 * cos, 1.25
    forearm_weight = 0.5 * _GRAVITY * math.sin(shoulder + elbow)
    shoulder_load = (
        1.5 * _GRAVITY * math.sin(shoulder)
        + forearm_weight
        - sin * elbow_spin * (0.5 * elbow_spin + shoulder_spin)
    )
    elbow_load = forearm_weight + 0.5 * sin * shoulder_spin * shoulder_spin
    elbow_spin_up = (torque + coupling / inertia * shoulder_load - elbow_load) / (
        forearm_inertia - coupling * coupling / inertia
    )
    return shoulder_spin, elbow_spin, -(coupling * elbow_spin_up + shoulder_load) / inertia, elbow_spin_up


@compilable
def _after(motion: Motion, rates: Motion, time: float) -> Motion:
    return (
        motion[0] + time * rates[0],
        motion[1] + time * rates[1],
        motion[2] + time * rates[2],
        motion[3] + time * rates[3],
    )


@compilable
def _runge_kutta(motion: Motion, torque: float) -> Motion:
    k1 = _rates(motion, torque)
    k2 = _rates(_after(motion, k1, _TICK / 2), torque)
    k3 = _rates(_after(motion, k2, _TICK / 2), torque)
    k4 = _rates(_after(motion, k3, _TICK), torque)
    weighted_sum = _after(_after(_after(k1, k2, 2.0), k3, 2.0), k4, 1.0)
    return _after(motion, weighted_sum, _TICK / 6)


@compilable
def _wrapped(angle: float) -> float:
    while abs(angle) > math.pi:
        angle -= math.copysign(2 * math.pi, angle)
    return angle


@compilable
class AcrobotDynamics(NamedTuple):
    bins: Bins
    chance: Stream
    physics: Floats  # a Motion
    observation: Floats32
    previous: Floats32

    def reset(self) -> int:
        for part in range(4):
            self.physics[part] = between(-0.1, 0.1, self.chance)
        return _observe(self)

    def step(self, state: int, action: int) -> Outcome:
        remember(self.observation, self.previous)
        physics = self.physics
        motion = _runge_kutta((physics[0], physics[1], physics[2], physics[3]), action - 1.0)
        physics[0] = _wrapped(motion[0])
        physics[1] = _wrapped(motion[1])
        physics[2] = min(max(motion[2], -_MAX_SHOULDER_SPIN), _MAX_SHOULDER_SPIN)
        physics[3] = min(max(motion[3], -_MAX_ELBOW_SPIN), _MAX_ELBOW_SPIN)
        high_enough = -math.cos(physics[0]) - math.cos(physics[0] + physics[1]) > GOAL_HEIGHT
        return Outcome(_observe(self), 0.0 if high_enough else -1.0, high_enough, False)


@compilable
def _observe(world: AcrobotDynamics) -> int:
    for joint in range(2):
        world.observation[2 * joint] = math.cos(world.physics[joint])
        world.observation[2 * joint + 1] = math.sin(world.physics[joint])
        world.observation[4 + joint] = world.physics[2 + joint]
    return bin_of(world.bins, world.observation)


class Acrobot(ContinuousWorld):
    actions = ("0", "1", "2")
    action_names = ("clockwise", "rest", "anticlockwise")
    action_symbols = ("↻", "•", "↺")
    axes = (
        Axis("cos θ1", -1, 1),
        Axis("sin θ1", -1, 1),
        Axis("cos θ2", -1, 1),
        Axis("sin θ2", -1, 1),
        Axis("shoulder spin", -6, 6),
        Axis("elbow spin", -12, 12),
    )
    # The spins alone tell a table which way to push, and fewer states are learned sooner.
    bins = (1, 1, 1, 1, 8, 8)
    telling_axes = (4, 5)

    def centres(self, states: Ints) -> Floats32:
        """A cosine that has only one bin is made to fit its sine, so that a network is shown a real pose."""
        centres = super().centres(states)
        for cosine in (0, 2):
            if self.bins[cosine] == 1:
                centres[:, cosine] = np.sqrt(1 - centres[:, cosine + 1] ** 2)
        return centres

    def dynamics(self, chance: Stream) -> AcrobotDynamics:
        return AcrobotDynamics(
            self.binning(), chance, np.zeros(4), self.blank_observation(), self.blank_observation()
        )
