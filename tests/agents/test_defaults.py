"""The defaults learn. `benchmarks/learning.py` covers every world, and DQN's score on CartPole."""

import pytest

from rlplay.agents import ALGORITHMS
from rlplay.catalog import find
from rlplay.debugger.evaluation import evaluate
from tests.agents.helpers import run_of


def greedy_after_training(env, name, seed):
    run = run_of(env, name, "compiled", seed)
    run.advance(run.algorithm.default_steps(run.world))
    return evaluate(run.greedy())


@pytest.mark.parametrize("seed", range(5))
def test_q_learning_takes_the_13_steps_along_the_cliff(seed):
    assert greedy_after_training("cliff", "q-learning", seed).mean_return == -13


@pytest.mark.parametrize("name", ["sarsa", "mc"])
@pytest.mark.parametrize("seed", range(3))
def test_on_policy_methods_reach_the_goal_by_a_longer_way(name, seed):
    assert -25 < greedy_after_training("cliff", name, seed).mean_return < -13


def test_dqn_takes_the_13_steps_too():
    assert greedy_after_training("cliff", "dqn", 0).mean_return == -13


@pytest.mark.parametrize(("env", "plain"), [("corridor", True), ("cliff", True), ("max-bias", False)])
def test_q_learning_keeps_to_plain_numbers_where_nothing_is_left_to_chance(env, plain):
    settings = ALGORITHMS["q-learning"].settings(find(env).open(), {})
    assert ((str(settings["alpha"]), str(settings["epsilon"])) == ("0.5", "0.1")) == plain
