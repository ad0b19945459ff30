import numpy as np
import pytest

from rlplay.catalog import find
from rlplay.debugger.breakpoints import Breakpoint
from rlplay.errors import UserError
from rlplay.study.foreign_findings import foreign_findings
from rlplay.worlds.foreign import states
from tests.foreign.helpers import FILE, live, named, new_run, recorded


@pytest.mark.parametrize("algorithm", ["q-learning", "dqn"])
@pytest.mark.parametrize("sees", ["multi", "binary", "tuple", "dict", "box", "unbounded", "huge", "worded"])
def test_every_kind_of_observation_can_be_learned_from(sees, algorithm):
    run = new_run("Spaced", algorithm, {"sees": sees})
    run.advance(20)
    assert run.episodes == 4
    assert run.action_values().max() > 0
    assert not foreign_findings(run)


@pytest.mark.parametrize("sees", ["multi", "binary", "tuple", "huge"])
def test_a_state_is_labelled_by_its_own_numbers(sees):
    run = new_run("Spaced", arguments={"sees": sees})
    run.advance(3)
    assert run.world.label(run.state) == ",".join(map(str, np.ravel(live(run).coming[3])))


@pytest.mark.parametrize(
    ("does", "settings", "count"), [("multi", {}, 24), ("binary", {}, 8), ("box", {"bins": 3}, 9)]
)
def test_every_action_of_a_space_is_reached(does, settings, count):
    run = new_run("Spaced", arguments={"does": does}, epsilon=1, **settings)
    run.advance(400)
    assert len({action.tobytes() for action in live(run).received}) == len(run.world.actions) == count


def test_box_actions_run_from_bound_to_bound():
    run = new_run("Spaced", arguments={"sees": "box", "does": "box"}, bins="4x4x3x1")
    assert run.world.actions == ("-2,0", "0,0", "2,0")


def test_a_full_table_says_so(monkeypatch):
    monkeypatch.setattr(states, "MOST_ROWS", 16)
    run = new_run("Spaced", arguments={"sees": "huge"})
    run.advance(30)
    # 14 rows hold a state each. An episode shows 6 states in 5 steps, so the 15th comes at step 12.
    assert [(finding.code, finding.step) for finding in foreign_findings(run)] == [("table-full", 12)]


def test_breakpoints_use_the_environments_numbers():
    run = new_run("Walk", epsilon=1)
    steps = recorded(run, 200).steps
    expected = (steps["state"] == 1) & (steps["action"] == 0)
    assert expected.any()
    for text in ("state == -2 and action == -1", "state == '-2' and action == '-1'"):
        assert Breakpoint(text, run.world).hits(steps).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("name", "arguments", "cure"),
    [
        ("Taxi-v3", {}, "outdated. Use Taxi-v4"),
        ("Pendulm-v1", {}, "Did you mean 'Pendulum-v1'"),
        ("Pendulum", {}, "Did you mean 'Pendulum-v1'"),
        ("no_such_package:Thing-v0", {}, "pip install no_such_package"),
        ("MiniGrid-Empty-5x5-v0", {}, "Write minigrid:MiniGrid-Empty-5x5-v0"),
        ("FrozenLake-v1", {"is_slipery": False}, "Did you mean 'is_slippery'"),
        (named("Wlak"), {}, "Did you mean 'Walk'"),
        (named("SPACES"), {}, "Name a class"),
        (str(FILE), {}, "say which environment"),
        ("absent.py:Walk", {}, "no such file"),
        (named("Spaced"), {"sees": "text"}, "Use Gymnasium's Discrete"),
        (named("Spaced"), {"sees": "pixels"}, "limit is 1,024. Shrink it"),
        (named("Spaced"), {"does": "unbounded"}, "a Box with finite bounds"),
        (named("Spaced"), {"does": "huge"}, "limit of 4,096"),
        (named("Spaced"), {"sees": "nothing"}, "KeyError: 'nothing'"),
    ],
)
def test_what_cannot_be_opened_names_the_cure(name, arguments, cure):
    with pytest.raises(UserError, match=cure):
        find(name, env_args=arguments).open()


def test_a_known_id_goes_through_gymnasium_only_for_arguments_that_are_not_modelled():
    assert not find("FrozenLake-v1", env_args={"is_slippery": False}).open().foreign
    world = find("FrozenLake-v1", env_args={"render_mode": "ansi"}).open()
    assert (world.foreign, world.n_states, world.max_steps) == (True, 16, 100)


def test_a_module_can_register_the_id():
    assert find("tests.foreign.environments:Walk-v1").open().max_steps == 30
