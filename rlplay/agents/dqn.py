"""DQN: Q-learning with a network, steadied by a replay buffer and a slowly changing target network."""

from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.algorithm import Algorithm
from rlplay.agents.defaults import short_time_limit
from rlplay.arrays import Floats, Floats32, Ints
from rlplay.compilable import compilable
from rlplay.events import ACT, CHOOSE, COPY, FIT, LOSS, NONE, SAMPLE, STORE, Choice, Now, Target, Transition
from rlplay.parts.adam import Adam, adam
from rlplay.parts.buffer import Buffer, buffer
from rlplay.parts.exploration import EpsilonGreedy, epsilon_greedy
from rlplay.parts.network import Network, network
from rlplay.parts.qnetwork import QNetwork, q_network
from rlplay.parts.schedule import Schedule
from rlplay.parts.settings import Settings
from rlplay.parts.values import greedy_target
from rlplay.worlds.world import World


@compilable
class DQN(NamedTuple):
    q: QNetwork
    frozen: QNetwork  # the target network, Q⁻
    gradient: Network
    optimiser: Adam
    policy: EpsilonGreedy
    buffer: Buffer
    batch: Ints  # the slots drawn
    before: Floats  # Q(s,a) for each of them...
    greedy: Ints  # ...and the best actions in s
    loss: Floats  # the sum of all batches' losses, and their number
    gamma: float
    lr: Schedule
    warmup: int
    train_every: int
    target_every: int

    def act(self, state: int, observation: Floats32, now: Now) -> Choice:
        self.q.show(0, state, observation)
        self.q.net.forward(1)
        return self.policy.choose(self.q.at(0, state), now)

    def learn(self, t: Transition, now: Now) -> None:
        self.buffer.add(t, now)
        if now.step >= self.warmup and now.step % self.train_every == 0:
            self.draw_batch(now)
            loss = self.find_gradient(now)
            self.optimiser.step(self.q.net.parameters, self.gradient.parameters, self.lr.at(now.step))
            self.loss[0] += loss
            self.loss[1] += 1
            if now.record.watching():
                self.report(loss, now)
        if now.step % self.target_every == 0:
            self.frozen.net.copy_from(self.q.net)
            now.record.note(COPY, NONE, NONE, 0.0)

    def draw_batch(self, now: Now) -> None:
        for row in range(len(self.batch)):
            self.batch[row] = self.buffer.draw()
            t = self.buffer.get(self.batch[row])
            self.q.show(row, t.state, t.observation)
            self.frozen.show(row, t.next_state, t.next_observation)
        now.record.note(SAMPLE, NONE, NONE, len(self.batch))

    def target(self, row: int, t: Transition) -> Target:
        return greedy_target(t, self.gamma, self.frozen.at(row, t.next_state))

    def find_gradient(self, now: Now) -> float:
        """Of the loss, which is the batch's mean of (y − Q(s,a))². Returns the loss."""
        rows, loss = len(self.batch), 0.0
        self.q.net.forward(rows)
        self.frozen.net.forward(rows)
        slopes = self.gradient.last(rows).outputs
        for row in range(rows):
            t = self.buffer.get(self.batch[row])
            values = self.q.at(row, t.state)
            self.before[row], self.greedy[row] = values.of(t.action), values.greedy_set()
            error = self.target(row, t).value - self.before[row]
            loss += error * error / rows
            for action in range(slopes.shape[1]):
                slopes[row, action] = -2.0 * error / rows if action == t.action else 0.0
            self.buffer.mark_used(self.batch[row], error, now)
        self.q.net.backward(self.gradient, rows)
        return loss

    def report(self, loss: float, now: Now) -> None:
        """Learning does not depend on any of this."""
        if now.record.detailed():
            self.q.net.forward(len(self.batch))
        for row in range(len(self.batch)):
            t = self.buffer.get(self.batch[row])
            after, rate = self.q.at(row, t.state), self.lr.at(now.step)
            now.record.update(FIT, t, self.target(row, t), self.before[row], after.of(t.action), rate)
            if now.record.detailed() and after.greedy_set() != self.greedy[row]:
                now.record.greedy_changed()
        now.record.note(LOSS, NONE, NONE, loss)


def build(world: World, settings: Settings, seed: int) -> DQN:
    batch = settings["batch"]
    q, frozen = (
        q_network(world, settings.get("inputs", ""), settings["hidden"], batch, seed) for _ in range(2)
    )
    return DQN(
        q=q,
        frozen=frozen,
        gradient=network(tuple(q.net.sizes), batch),
        optimiser=adam(q.net.parameters),
        policy=epsilon_greedy(settings["epsilon"], seed),
        buffer=buffer(settings["buffer"], seed, len(world.axes)),
        batch=np.zeros(batch, np.int64),
        before=np.zeros(batch),
        greedy=np.zeros(batch, np.int64),
        loss=np.zeros(2),
        gamma=settings["gamma"],
        lr=settings["lr"],
        warmup=settings["warmup"],
        train_every=settings["train_every"],
        target_every=settings["target_every"],
    )


STEPS = 100_000

_TUNED: dict[str, dict[str, Any]] = {
    # An agent that never falls forgets why it balances.
    "CartPole-v1": {"lr": f"0.003..0.00001@{STEPS}", "epsilon": "1..0.2@10000", "target_every": 100},
    # Untried actions look good only while values are still falling from 0; a slow target prolongs that.
    "MountainCar-v0": {"epsilon": "1..0.05@10000", "target_every": 1000},
    "Acrobot-v1": {"epsilon": "1..0.05@10000", "target_every": 1000},
    # Deliveries are rare until they are learned, and at first only chance makes them.
    "Taxi-v4": {"lr": f"0.004..0.00001@{STEPS}", "epsilon": "1..0.1@50000"},
}


def defaults(world: World) -> dict[str, Any]:
    finite = {
        "warmup": 64,
        "inputs": "one-hot" if world.n_states <= 200 else "one-hot-coordinates",
        "max_steps": short_time_limit(world),
    }
    general = {
        "lr": f"0.002..0.00001@{STEPS}",
        "epsilon": "1..0.1@10000",
        "hidden": "64x64",
        "batch": 64,
        "buffer": 100_000,
        "train_every": 4,
        "target_every": 500,
        **({"warmup": 1000} if world.axes else finite),
    }
    return general | _TUNED.get(world.name, {})


ALGORITHM = Algorithm(
    name="dqn",
    title="DQN",
    summary="Q-learning with a neural network, trained on batches from a replay buffer.",
    source="Mnih et al., Human-level control through deep reinforcement learning, 2015",
    pseudocode=(
        (CHOOSE, "choose a in s, ε-greedy"),
        (ACT, "take a, observe r and s′"),
        (STORE, "store (s, a, r, s′) in the buffer"),
        (SAMPLE, "draw a batch; y ← r + γ·max Q⁻(s′,·)"),
        (FIT, "one Adam step down mean (y − Q(s,a))²"),
        (COPY, "now and then Q⁻ ← Q"),
    ),
    target="y",
    bootstrap="max Q⁻(s′,·)",
    defaults=defaults,
    build=build,
    most_events=lambda settings: settings["batch"] + 4,
    default_steps=lambda world: STEPS,
)
