"""SARSA: learn the values of the policy being followed, exploration and all."""

from typing import NamedTuple

from rlplay.agents.algorithm import Algorithm
from rlplay.agents.defaults import td_defaults
from rlplay.arrays import Floats32
from rlplay.compilable import compilable
from rlplay.events import ACT, CHOOSE, CHOOSE_NEXT, NONE, UPDATE, Choice, Now, Transition
from rlplay.parts.exploration import EpsilonGreedy, epsilon_greedy
from rlplay.parts.settings import Settings
from rlplay.parts.values import QTable, one_step_target, q_table
from rlplay.worlds.world import World


@compilable
class Sarsa(NamedTuple):
    q: QTable
    policy: EpsilonGreedy
    gamma: float

    def act(self, state: int, observation: Floats32, now: Now) -> Choice:
        return self.policy.keep_promise(self.q.at(state), now)

    def learn(self, t: Transition, now: Now) -> None:
        next_action, next_value = NONE, 0.0
        if not t.terminated:
            next_action = self.policy.choose_next(self.q.at(t.next_state), t, now)
            next_value = self.q.at(t.next_state).of(next_action)
        self.q.move(UPDATE, t, one_step_target(t, self.gamma, next_value, next_action), now)


def build(world: World, settings: Settings, seed: int) -> Sarsa:
    q = q_table(world, settings["q0"], settings["alpha"])
    return Sarsa(q, epsilon_greedy(settings["epsilon"], seed), settings["gamma"])


ALGORITHM = Algorithm(
    name="sarsa",
    title="SARSA",
    summary="Updates after each step, towards the action that it really takes next.",
    source="Sutton & Barto, section 6.4",
    pseudocode=(
        (CHOOSE, "a ← a′ (at first: ε-greedy)"),
        (ACT, "take a, observe r and s′"),
        (CHOOSE_NEXT, "choose a′ in s′, ε-greedy"),
        (UPDATE, "Q(s,a) ← Q + α·(r + γ·Q(s′,a′) − Q)"),
    ),
    target="target",
    bootstrap="Q(s′,a′)",
    defaults=td_defaults,
    build=build,
)
