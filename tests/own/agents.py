"""Agents as students write them, right and wrong."""

import math

import numpy as np

import rlplay
from rlplay.events import REPLAY, UPDATE
from rlplay.parts.values import greedy_target


class QLearning:
    def learn(self, t, now):
        best = 0 if t.terminated else np.max(self.q[t.next_state])
        self.q[t.state][t.action] += self.alpha * (t.reward + self.gamma * best - self.q[t.state, t.action])


class QLearningByParts:
    def learn(self, t, now):
        self.q.move(UPDATE, t, greedy_target(t, self.gamma, self.q.at(t.next_state)), now)


class PastTheEnd:
    def learn(self, t, now):
        target = t.reward + self.gamma * self.q[t.next_state].max()
        self.q[t.state, t.action] += self.alpha * (target - self.q[t.state, t.action])


class StopsAtTheLimit:
    def learn(self, t, now):
        target = t.reward + self.gamma * max(self.q[t.next_state]) * (not (t.terminated or t.truncated))
        self.q[t.state, t.action] += self.alpha * (target - self.q[t.state, t.action])


class OwnDice:
    """SARSA that draws in its own way, remembers a′ itself, and rounds in another order."""

    promised = -1

    def pick(self, state):
        if self.chance.uniform() > 1 - self.epsilon:
            return self.chance.below(self.q.shape[1])
        return int(np.argmax(self.q.values[state]))

    def following(self, state, action):
        return self.q[state, action]

    def act(self, state, observation, now):
        return self.pick(state) if self.promised < 0 else self.promised

    def learn(self, t, now):
        action = self.pick(t.next_state)
        future = 0.0 if t.terminated else self.following(t.next_state, action)
        self.promised = -1 if t.terminated or t.truncated else action
        old = self.q.values[t.state, t.action]
        new = (1 - self.alpha) * old + self.alpha * t.reward + self.alpha * self.gamma * future
        self.q.values[t.state, t.action] = new


class MaxSarsa(OwnDice):
    def following(self, state, action):
        return self.q[state].max()


class BreaksItsPromise(OwnDice):
    def act(self, state, observation, now):
        return self.pick(state)


class LateSarsa:
    """Updates each step once it has seen the next action, a step later."""

    state, action, reward = -1, -1, 0.0
    step_size = 0.0

    def learn(self, t, now):
        if self.state >= 0:
            error = self.reward + self.gamma * self.q[t.state, t.action] - self.q[self.state, self.action]
            self.q[self.state, self.action] += self.step_size * error
        self.state, self.action, self.reward, self.step_size = t.state, t.action, t.reward, self.alpha
        if t.terminated:
            self.q[t.state, t.action] += self.alpha * (t.reward - self.q[t.state, t.action])
            self.state = -1


class Replayer(QLearningByParts):
    replay = 0

    def learn(self, t, now):
        self.buffer.add(t, now)
        for turn in range(self.replay + 1):
            old = self.buffer.get(self.buffer.draw()) if turn else t
            self.q.move(REPLAY, old, greedy_target(old, self.gamma, self.q.at(old.next_state)), now)


class FirstVisit:
    """Goes forwards, adding up each return anew."""

    seen_in = rlplay.table(0)

    def learn(self, t, now):
        self.episode.add_to_episode(t, now)
        if t.terminated or t.truncated:
            size = self.episode.size()
            closing = 0.0 if t.terminated else self.q[t.next_state].max()
            for first in self.order(size):
                visit = self.episode.get(first)
                if self.seen_in[visit.state, visit.action] != t.id:
                    self.seen_in[visit.state, visit.action] = t.id
                    g = self.gamma ** (size - first) * closing
                    for later in range(first, size):
                        g += self.gamma ** (later - first) * self.episode.get(later).reward
                    s, a = visit.state, visit.action
                    self.q[s, a] += self.q.step_size(s, a) * (g - self.q[s, a])

    def order(self, size):
        return range(size)


class LastVisit(FirstVisit):
    def order(self, size):
        return range(size - 1, -1, -1)


SCALE = 0.25


def bonus_for(tries):
    return SCALE * math.sqrt(math.log(tries + 2)) * 0.9**tries


class Curious(OwnDice):
    """Uses much of what compiles. From step `trouble` on, it does what Numba would do differently."""

    bonus = 0.5
    tries = rlplay.table(0)
    recent = np.zeros(3)
    trouble = 10**9
    kind = 0

    def following(self, state, action):
        self.tries[state][action] += 1
        self.recent[-1] = self.q[-state, -1] if self.q[-state, -1] > -1000 else 0.0
        extra = self.bonus * bonus_for(self.tries[state, action]) + self.recent[2] / 1000
        row = self.q[state]
        extra += (row.max() - np.min(row) + max(row) - min(row[1:]) + abs(row[row.argmin()])) / 1e4
        for index, value in enumerate(self.recent):
            extra += (math.exp(-abs(value)) + math.tanh(value) + math.sin(index) * math.cos(value)) / 100
        turns = math.floor(extra) % 3 + math.ceil(extra) // 7 + self.q.at(state).argmax()
        while turns > len(row) and not np.isinf(extra):
            turns -= 1
        extra += float(turns) / 100 + np.sqrt(np.abs(extra)) ** 1.5 / 100
        if self.tries[state, action] > self.trouble:
            if self.kind == 0:
                self.recent[10**7] = 1.0
            elif self.kind == 1:
                extra += (self.trouble + 2) ** 30 % 7
            elif self.kind == 2:
                extra += 1 / (self.kind - 2)
            elif self.kind == 3:
                extra += math.log(self.kind - 3)
        else:
            usual = 1.0
        if self.kind == 4:
            extra *= usual
        return self.q[state, action] + extra
