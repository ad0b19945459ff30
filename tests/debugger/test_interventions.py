import numpy as np
import pytest

from rlplay.debugger.recipe import Interventions, Tune
from rlplay.debugger.session import Session, finish
from rlplay.errors import UserError
from tests.debugger.helpers import new_run, straight

UP, RIGHT, DOWN, LEFT, EXIT = range(5)


def drive(session, *actions):
    for action in actions:
        finish(session.drive(action))


def test_the_agent_learns_from_driven_moves():
    session = Session(new_run("corridor", alpha=0.5))
    drive(session, *[RIGHT] * 8)
    # The last cell: 1/2, then 3/4. The one before it: 1/2 · 0.9 · 1/2.
    assert session.run.action_values()[:4, RIGHT].tolist() == [0, 0, 0.225, 0.75]
    steps = session.moment().steps
    assert steps["driven"].all() and not steps["explored"].any() and session.run.episodes == 2


@pytest.mark.parametrize(("then", "value"), [(RIGHT, 0.9), (LEFT, 0.0)])
def test_sarsa_updates_with_the_action_that_the_user_then_takes(then, value):
    session = Session(new_run("corridor", "sarsa", alpha=1, epsilon=0))
    drive(session, *[RIGHT] * 7)
    # Left to itself it would go right from the last cell, which is worth 1.
    assert session.run.action_values()[2, RIGHT] == 0.9
    drive(session, then)
    assert session.run.action_values()[2, RIGHT] == value
    finish(session.previous_step())
    assert session.moment().update["borrowed_action"] == then


def test_an_impossible_move_is_refused_and_discards_nothing():
    session = Session(new_run("book"))
    finish(session.goto(9))
    finish(session.goto(0))
    for action, message in (
        (EXIT, r"exit cannot be taken in \(2,0\)"),
        (9, "no action 9"),
        (-1, "no action"),
    ):
        with pytest.raises(UserError, match=message):
            drive(session, action)
    assert session.future == 9


def test_a_ramp_starts_where_it_is_set():
    session = Session(new_run("corridor", epsilon=0.25))
    finish(session.goto(10))
    finish(session.tune({"epsilon": "1..0@4"}))
    finish(session.goto(16))
    assert session.moment().steps["epsilon"][8:].tolist() == [0.25, 0.25, 1, 0.75, 0.5, 0.25, 0, 0]
    finish(session.goto(9))
    assert str(session.run.settings["epsilon"]) == "0.25"


def test_tuned_alpha_and_gamma_are_used_from_the_next_step():
    session = Session(new_run("corridor", alpha=1))
    drive(session, *[RIGHT] * 6)
    finish(session.tune({"alpha": "0.25", "gamma": "0.5"}))
    drive(session, RIGHT)
    assert session.run.action_values()[2:4, RIGHT].tolist() == [0.25 * 0.5, 1]


def test_tuning_in_the_past_discards_the_future():
    session = Session(new_run("book", epsilon=0.1))
    finish(session.goto(60))
    finish(session.tune({"gamma": "0.5"}))
    finish(session.goto(80))
    old = session.moment().steps["action"].copy()
    finish(session.goto(20))
    assert session.has_future and session.future == 60
    finish(session.tune({"epsilon": "1"}))
    assert not session.has_future
    assert session.run.interventions == Interventions((Tune(20, {"epsilon": "1"}),))
    assert max(session.probes.readings) == 20 >= session.timeline.checkpoints[-1].step
    finish(session.goto(80))
    steps = session.moment().steps
    assert np.array_equal(steps["action"][:20], old[:20]) and steps["explored"][20:].all()
    assert session.run.settings["gamma"] == 0.9


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"q0": "1"}, "cannot change in mid-run"), ({"alpha": "2"}, "from 0 to 1"), ({"alfa": "1"}, "'alpha'")],
)
def test_a_bad_tune_changes_nothing(settings, message):
    session = Session(straight(new_run("book"), 0))
    finish(session.goto(9))
    finish(session.goto(5))
    with pytest.raises(UserError, match=message):
        finish(session.tune(settings))
    assert (session.run.step, session.future, session.run.interventions) == (5, 4, Interventions())


def test_a_greedy_trial_can_be_driven_but_not_tuned():
    session = Session(new_run("corridor").greedy())
    drive(session, RIGHT)
    finish(session.goto(30))
    assert session.moment().steps["driven"].tolist() == [True] + [False] * 29
    with pytest.raises(UserError, match="Nothing is learned"):
        finish(session.tune({"alpha": "1"}))
