"""A corridor, and variants of it that each have one fault."""

import itertools

import gymnasium
import numpy as np
from gymnasium import spaces


class Corridor(gymnasium.Env):
    observation_space = spaces.Discrete(4)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.time = 0
        return self.seen(), {}

    def step(self, action):
        self.place, self.time = int(np.clip(self.place + 2 * action - 1, 0, 3)), self.time + 1
        return self.seen(), self.reward(), *self.over(), {}

    def seen(self):
        return self.place

    def reward(self):
        return -1.0

    def over(self):
        return self.place == 3, self.time == 20


class Unpaid(Corridor):
    def reward(self):
        return 0.0


class Endless(Corridor):
    def over(self):
        return False, False


class AlwaysLate(Corridor):
    def over(self):
        return False, self.time == 20


class ScoredByTheStep(AlwaysLate):
    def reward(self):
        return self.place - 4.0


class NotANumber(Corridor):
    def reward(self):
        return np.nan if self.time == 3 else -1.0


class Unseeded(Corridor):
    calls = itertools.count()

    def reward(self):
        return -1 - next(self.calls) / 1e6


class Outside(Corridor):
    observation_space = spaces.Box(0, 2, (1,))

    def seen(self):
        return np.array([self.place], np.float32)


class Uneven(Corridor):
    observation_space = spaces.Box(np.zeros(2, np.float32), np.array([3, 30_000], np.float32))

    def seen(self):
        return np.array([self.place, self.place], np.float32)


class CannotReset(Corridor):
    def reset(self, *, seed=None, options=None):
        raise KeyError("door")
