"""Monte Carlo control: wait for the episode's end, then learn from the returns that really followed."""

from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.algorithm import Algorithm
from rlplay.arrays import Floats32, Ints
from rlplay.compilable import compilable
from rlplay.events import ACT, CHOOSE, CLOSE, NONE, SKIP, STORE, UPDATE, Choice, Now, Target, Transition
from rlplay.parts.buffer import Buffer, buffer
from rlplay.parts.exploration import EpsilonGreedy, epsilon_greedy
from rlplay.parts.settings import Settings
from rlplay.parts.values import QTable, q_table
from rlplay.worlds.world import World


@compilable
class MonteCarlo(NamedTuple):
    q: QTable
    policy: EpsilonGreedy
    gamma: float
    every_visit: bool
    episode: Buffer
    first_visit: Ints  # [state, action]: the step of its first visit, in the latest episode that had one

    def act(self, state: int, observation: Floats32, now: Now) -> Choice:
        return self.policy.choose(self.q.at(state), now)

    def learn(self, t: Transition, now: Now) -> None:
        self.episode.add_to_episode(t, now)
        if self.first_visit[t.state, t.action] < self.episode.get(0).id:
            self.first_visit[t.state, t.action] = t.id
        if t.terminated or t.truncated:
            self.back_up_returns(t, now)

    def back_up_returns(self, last: Transition, now: Now) -> None:
        g, closing_state, closing_action = 0.0, NONE, NONE
        if not last.terminated:
            # The time limit hid the rest of the return, so an estimate stands in for it.
            closing_state, closing_action = last.next_state, self.q.at(last.next_state).argmax()
            g = self.q.at(closing_state).of(closing_action)
            now.record.note(CLOSE, closing_state, closing_action, g)
        for slot in range(self.episode.size() - 1, -1, -1):
            t = self.episode.get(slot)
            target = Target(t.reward + self.gamma * g, self.gamma, g, closing_state, closing_action, last.id)
            g = target.value
            if self.every_visit or self.first_visit[t.state, t.action] == t.id:
                self.episode.mark_used(slot, self.q.move(UPDATE, t, target, now), now)
            else:
                value = self.q.at(t.state).of(t.action)
                now.record.update(SKIP, t, target, value, value, 0.0)


def build(world: World, settings: Settings, seed: int) -> MonteCarlo:
    return MonteCarlo(
        q=q_table(world, settings["q0"], settings["alpha"]),
        policy=epsilon_greedy(settings["epsilon"], seed),
        gamma=settings["gamma"],
        every_visit=settings["visit"] == "every",
        episode=buffer(settings["max_steps"], seed),
        first_visit=np.zeros(world.legal.shape, np.int64),
    )


def defaults(world: World) -> dict[str, Any]:
    # Nothing is learned until an episode ends, so a policy that goes in circles must be cut off soon.
    limit = world.max_steps or min(max(200, 4 * world.n_states), 1_000_000)
    return {"alpha": 0.02, "epsilon": "1..0.1@50000", "q0": 0, "visit": "first", "max_steps": limit}


ALGORITHM = Algorithm(
    name="mc",
    title="Monte Carlo",
    summary="Waits for the episode's end, then moves each value towards the return that followed.",
    source="Sutton & Barto, section 5.4",
    pseudocode=(
        (CHOOSE, "choose a in s, ε-greedy"),
        (ACT, "take a, observe r and s′"),
        (STORE, "add (s, a, r) to the episode"),
        (CLOSE, "at its end G ← 0; if cut off, max Q(s′,·)"),
        (UPDATE, "backwards: G ← r + γ·G; Q ← Q + α·(G − Q)"),
    ),
    target="G",
    bootstrap="G",
    defaults=defaults,
    build=build,
    most_events=lambda settings: settings["max_steps"] + 2,
)
