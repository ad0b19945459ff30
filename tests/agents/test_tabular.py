"""Every expected number here is worked out by hand."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx

from rlplay.debugger.recipe import Recipe
from rlplay.debugger.run import Run
from rlplay.events import CHOOSE_NEXT, CLOSE, NONE, REPLAY, SKIP, STORE, UPDATE, UPDATES
from tests.agents.helpers import END, SOURCE, WORLD, A, B, Fed, X, Y, Z, recorded, run_of

TABULAR = ["mc", "sarsa", "q-learning"]


@pytest.mark.parametrize("name", TABULAR)
@pytest.mark.parametrize(("ending", "target"), [("truncated", 5.5), ("terminated", 1)])
def test_a_time_limit_bootstraps_and_an_ending_does_not(name, ending, target):
    fed = Fed(name, gamma=0.9, alpha=1, epsilon=0)
    fed.q[B, [Y, Z]] = 5, 2
    fed.learn(A, X, 1.0, B, **{ending: True})
    assert fed.q[A, X] == fed.told(UPDATE)["target"] == target
    assert fed.told(UPDATE)["borrowed_state"] == (B if ending == "truncated" else NONE)


def test_q_learning_bootstraps_from_the_best_action_however_it_explores():
    fed = Fed("q-learning", gamma=0.5, alpha=0.25, epsilon=1)
    fed.q[A, X], fed.q[B, Y], fed.q[B, Z] = 8, 2, 6
    expected = fed.q.copy()
    fed.learn(A, X, 1.0, B)
    expected[A, X] = 7  # the target is 1 + 0.5 * 6 = 4, and 8 + 0.25 * (4 - 8) = 7
    assert np.array_equal(fed.q, expected)
    working = ["reward", "discount", "bootstrap", "target", "before", "rate", "after", "borrowed_action"]
    assert fed.told(UPDATE)[working].tolist() == [(1, 0.5, 6, 4, 8, 0.25, 7, Z)]


def test_a_step_back_into_the_same_state_bootstraps_from_the_old_value():
    fed = Fed("q-learning", gamma=0.5, alpha=0.5)
    fed.q[A, Y] = 4
    fed.learn(A, Y, 1.0, A)
    assert fed.q[A, Y] == 3.5  # halfway from 4 to 1 + 0.5 * 4


def test_an_update_says_whether_it_changed_the_greedy_actions():
    fed, changed = Fed("q-learning", alpha=1), []
    for reward in (1.0, 2.0, 0.0):
        fed.learn(A, Z, reward, END, terminated=True)
        changed += fed.told(UPDATE)["greedy_changed"].tolist()
    assert changed == [True, False, True]


def test_q_learning_finds_the_corridors_powers_of_gamma():
    run = run_of("corridor", "q-learning")
    run.advance(2000)
    assert run.action_values().max(axis=1) == approx([0.729, 0.81, 0.9, 1, 0])


def test_sarsa_bootstraps_from_the_action_that_it_then_takes():
    taken = set()
    for seed in range(20):
        fed = Fed("sarsa", seed, gamma=0.5, alpha=1, epsilon=1)
        fed.q[B, [Y, Z]] = 2, 6
        fed.learn(A, X, 1.0, B)
        action = fed.act(B).action
        assert fed.q[A, X] == {Y: 2, Z: 4}[action]
        taken.add(action)
    assert taken == {Y, Z}


def test_sarsa_keeps_its_promise_through_a_whole_run():
    steps, events = recorded(run_of("book", "sarsa", epsilon=0.5, max_steps=12), 1000)
    updates, going_on = events[events["kind"] == UPDATE], ~(steps["terminated"] | steps["truncated"])[:-1]
    assert np.array_equal(updates["borrowed_action"][:-1][going_on], steps["action"][1:][going_on])
    assert steps["terminated"].any() and steps["truncated"].any()
    assert np.array_equal(events[events["kind"] == CHOOSE_NEXT]["step"], steps["step"][~steps["terminated"]])


def test_sarsa_chooses_afresh_after_a_time_limit():
    fed = Fed("sarsa", alpha=0, epsilon=0)
    fed.q[A, X], fed.q[B, Z] = 1, 1
    fed.learn(A, X, 0.0, B, truncated=True)
    assert fed.act(A).action == X


def play_a_x_twice(fed):
    fed.learn(A, X, 1.0, A)
    fed.learn(A, Y, 2.0, A)
    fed.learn(A, X, 4.0, END, terminated=True)


@pytest.mark.parametrize(("visit", "value", "skipped"), [("first", 7, [4]), ("every", 5.5, [])])
def test_first_visit_means_first(visit, value, skipped):
    fed = Fed("mc", gamma=1, alpha="1/n", visit=visit)
    play_a_x_twice(fed)
    assert fed.q[A, [X, Y]].tolist() == [value, 6]
    assert fed.told(SKIP)["target"].tolist() == skipped


def test_monte_carlo_discounts_backwards_and_only_at_the_end():
    fed = Fed("mc", gamma=0.5, alpha=0.5, visit="every")
    fed.learn(A, X, 1.0, A)
    fed.learn(A, Y, 2.0, A)
    assert not fed.q[A].any()
    fed.learn(A, X, 4.0, END, terminated=True)
    # The returns are 4, 2 + 2 and 1 + 2. Q(A,x) goes halfway to 4, then halfway from 2 to 3.
    assert fed.told(UPDATE)[["source", "target", "after"]].tolist() == [(3, 4, 2), (2, 4, 2), (1, 3, 2.5)]


def test_each_episode_has_first_visits_of_its_own():
    fed = Fed("mc", gamma=1, alpha="1/n")
    play_a_x_twice(fed)
    fed.learn(A, X, 1.0, END, terminated=True)
    assert fed.q[A, [X, Y]].tolist() == [4, 6]  # the mean of 7 and 1


def test_monte_carlo_closes_a_cut_off_return_with_the_value_from_before_the_backup():
    fed = Fed("mc", gamma=0.5, alpha=1, max_steps=2)
    fed.q[B, [Y, Z]] = 8, 3
    fed.learn(B, Y, 1.0, A)
    fed.learn(A, X, 2.0, B, truncated=True)
    assert fed.told(CLOSE)[["state", "action", "value"]].tolist() == [(B, Y, 8)]
    assert (fed.q[A, X], fed.q[B, Y]) == (6, 4)  # 2 + 0.5 * 8, then 1 + 0.5 * 6


@pytest.mark.parametrize("name", TABULAR)
def test_one_over_n_averages_each_entrys_own_targets_and_forgets_q0(name):
    fed = Fed(name, alpha="1/n", q0=100)
    for action, reward in [(Z, 3.0), (Y, 50.0), (Z, 5.0), (Z, 10.0)]:
        fed.learn(A, action, reward, END, terminated=True)
    assert fed.q[A, [X, Y, Z]] == approx([100, 50, 6])
    assert not fed.q[END].any()


def test_alpha_follows_its_ramp():
    fed, values = Fed("q-learning", alpha="1..0.5@2"), []
    for reward in (8.0, 0.0, 0.0):
        fed.learn(A, Z, reward, END, terminated=True)
        values.append(fed.q[A, Z])
    assert values == [8, 2, 1]  # by 1, 0.75 and 0.5


def test_replay_repeats_the_update_with_the_values_of_the_moment():
    fed = Fed("q-learning", alpha=0.5, replay=2)
    fed.learn(A, Z, 8.0, END, terminated=True)
    assert fed.events["kind"].tolist() == [STORE, UPDATE, REPLAY, REPLAY]
    assert fed.events["after"][1:].tolist() == [4, 6, 7]
    assert fed.agent.buffer.rows[0][["used", "td_error"]].tolist() == (3, 2)


def test_replay_carries_a_reward_back_to_an_older_step():
    fed = Fed("q-learning", gamma=0.5, alpha=1, replay=40)
    fed.learn(A, X, 0.0, B)
    fed.learn(B, Z, 8.0, END, terminated=True)
    assert fed.q[A, X] == 4


@pytest.mark.parametrize("name", TABULAR)
def test_greedy_ties_are_broken_evenly(name):
    fed = Fed(name, epsilon=0)
    fed.q[A] = 1, 0, 1
    counts = Counter(fed.act(A).action for _ in range(2000))
    assert counts.keys() == {0, 2}
    assert counts[0] == approx(1000, abs=90)  # four standard deviations


def test_exploring_spreads_epsilon_over_all_actions():
    fed = Fed("q-learning", epsilon=0.3)
    fed.q[A] = 0, 1, 0
    shares = np.bincount([fed.act(A).action for _ in range(4000)]) / 4000
    assert shares == approx([0.1, 0.8, 0.1], abs=0.025)


@pytest.mark.parametrize("name", [*TABULAR, "dqn"])
def test_illegal_actions_are_never_chosen_nor_borrowed_from(name):
    # Every reward is negative, so an illegal action left at 0 would look best.
    run = Run(Recipe(SOURCE, name, {"epsilon": "0.5", "max_steps": "3"}), "interpreted")
    steps, events = recorded(run, 300)
    assert set(steps["action"][steps["state"] == B]) == {Y, Z}
    borrowed = events[np.isin(events["kind"], UPDATES) & (events["borrowed_state"] != NONE)]
    assert B in borrowed["borrowed_state"]
    assert WORLD.legal[borrowed["borrowed_state"], borrowed["borrowed_action"]].all()
    assert np.isfinite(borrowed["target"]).all()


@pytest.mark.parametrize("values", [(np.nan, np.nan), (np.nan, 1), (1, np.nan), (np.inf, np.inf)])
def test_values_that_are_not_finite_still_give_a_legal_action(values):
    fed = Fed("q-learning", epsilon=0)
    fed.q[B, [Y, Z]] = values
    assert {fed.act(B).action for _ in range(50)} <= {Y, Z}
