import pytest

from rlplay.debugger.recipe import recipe
from rlplay.debugger.run import Run

# One cell, in which every move bumps for -1.
LEVEL = 'gamma = 0.5\nmax_steps = 1\nmap = "S"\n[[change]]\nstep = 2\ngamma = 1\nmax_steps = 3\n'


@pytest.fixture
def level(tmp_path):
    (tmp_path / "cell.toml").write_text(LEVEL)
    return str(tmp_path / "cell.toml")


def test_a_timed_change_brings_its_own_gamma_and_time_limit(level):
    run = Run(recipe(level, "mc", {"visit": "every"}), "interpreted")
    start = run.snapshot()
    run.advance(5)
    assert run.tally.latest(9)["length"].tolist() == [1, 1, 3]
    assert run.agent.episode.rows["used"].tolist() == [1, 1, 1]
    assert run.settings["gamma"] == 1
    run.restore(start)
    assert (run.settings["gamma"], run.settings["max_steps"]) == (0.5, 1)


def test_the_users_own_settings_outlast_it(level):
    run = Run(recipe(level, "sarsa", {"gamma": 0.9, "max_steps": 2}), "interpreted")
    run.advance(6)
    assert run.tally.latest(9)["length"].tolist() == [2, 2, 2]
    assert run.settings["gamma"] == 0.9
