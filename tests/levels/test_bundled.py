"""The bundled levels against their published numbers, or against hand arithmetic."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rlplay.catalog import LEVELS, Source, bundled_levels, find
from rlplay.levelfile import read_level
from rlplay.study.inspection import inspect
from rlplay.worlds.solver import solve
from tests.levels.helpers import outcomes, start_value, value_map

WALL = np.nan


def level(name):
    return find(name).open()


def values(world, gamma=None):
    v = solve(world.model, world.gamma if gamma is None else gamma).v
    return dict(zip(world.names, v, strict=True))


@pytest.mark.parametrize("name", bundled_levels())
def test_each_is_described_and_has_no_faults(name):
    inspection = inspect(find(name))
    assert inspection.world.description
    assert [finding for finding in inspection.findings if finding.severity != "note"] == []


def test_they_load_without_the_heavy_libraries():
    code = (
        "import sys; from rlplay.catalog import *\n"
        "for name in bundled_levels(): find(name).open()\n"
        "print([name for name in ('bs4', 'scipy', 'tomlkit', 'numba') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_gridworld_is_sutton_and_bartos_figures_3_2_and_3_5():
    random = [
        [3.3, 8.8, 4.4, 5.3, 1.5],
        [1.5, 3.0, 2.3, 1.9, 0.5],
        [0.1, 0.7, 0.7, 0.4, -0.4],
        [-1.0, -0.4, -0.4, -0.6, -1.2],
        [-1.9, -1.3, -1.2, -1.4, -2.0],
    ]
    optimal = [
        [22.0, 24.4, 22.0, 19.4, 17.5],
        [19.8, 22.0, 19.8, 17.8, 16.0],
        [17.8, 19.8, 17.8, 16.0, 14.4],
        [16.0, 17.8, 16.0, 14.4, 13.0],
        [14.4, 16.0, 14.4, 13.0, 11.7],
    ]
    assert_allclose(value_map(level("gridworld"), policy="random"), random, atol=0.05)
    assert_allclose(value_map(level("gridworld")), optimal, atol=0.05)


@pytest.mark.parametrize(
    ("sweeps", "top_half"),
    [
        (1, [[0, -1, -1, -1], [-1, -1, -1, -1]]),
        (2, [[0, -1.7, -2, -2], [-1.7, -2, -2, -2]]),
        (3, [[0, -2.4, -2.9, -3], [-2.4, -2.9, -3, -2.9]]),
        (10, [[0, -6.1, -8.4, -9], [-6.1, -7.7, -8.4, -8.4]]),
        (None, [[0, -14, -20, -22], [-14, -18, -20, -20]]),
    ],
)
def test_two_corners_is_figure_4_1(sweeps, top_half):
    figure = np.vstack([top_half, np.rot90(top_half, 2)])
    # The book prints -1.75 as -1.7.
    assert_allclose(value_map(level("two-corners"), policy="random", sweeps=sweeps), figure, atol=0.0501)


def test_random_walk_is_example_6_2():
    v = values(level("random-walk"))
    assert_allclose([v[name] for name in "ABCDE"], np.arange(1, 6) / 6, atol=1e-12)


def test_predictor_has_the_values_of_batch_td_in_example_6_4():
    assert values(level("predictor")) == pytest.approx({"A": 0.75, "B": 0.75, "end": 0})


@pytest.mark.parametrize(("moves", "steps"), [(4, 15), (8, 7), (9, 7)])
def test_windy_is_example_6_5(moves, steps):
    assert start_value(read_level(f"moves = {moves}\n{find('windy').text}", "windy.toml", {})) == -steps


def test_cliff_is_example_6_6():
    cliff = level("cliff")
    assert start_value(cliff) == -13
    assert outcomes(cliff, "2,5", "down") == {("3,0", -100, False): 1}


def test_max_bias_is_example_6_7():
    world = level("max-bias")
    q = solve(world.model, 1).q[world.names.index("A")]
    assert (q[world.actions.index("left")], q[world.actions.index("right")]) == pytest.approx((-0.1, 0))
    assert list(world.model.reward_sd).count(1) == 10


def test_dyna_maze_has_47_states_and_a_route_of_14_steps():
    assert level("dyna-maze").n_states == 47
    assert start_value(level("dyna-maze")) == pytest.approx(0.95**13)


@pytest.mark.parametrize(
    ("name", "step", "before", "after"), [("blocking-maze", 1000, 10, 16), ("shortcut-maze", 3000, 16, 10)]
)
def test_changing_mazes_are_figures_8_4_and_8_5(name, step, before, after):
    world = level(name)
    (change,) = world.changes
    assert change.step == step
    assert start_value(world) == pytest.approx(0.95 ** (before - 1))
    assert start_value(change.world) == pytest.approx(0.95 ** (after - 1))


@pytest.mark.parametrize(
    ("sweeps", "table"),
    [
        (2, [[0, 0, 0.72, 1], [0, WALL, 0, -1], [0, 0, 0, 0]]),
        (3, [[0, 0.52, 0.78, 1], [0, WALL, 0.43, -1], [0, 0, 0, 0]]),
        (5, [[0.51, 0.72, 0.84, 1], [0.27, WALL, 0.55, -1], [0, 0.22, 0.37, 0.13]]),
        (100, [[0.64, 0.74, 0.85, 1], [0.57, WALL, 0.57, -1], [0.49, 0.43, 0.48, 0.28]]),
    ],
)
def test_book_is_cs188s_grid(sweeps, table):
    assert_allclose(value_map(level("book"), sweeps=sweeps), table, atol=0.005)


def test_book_undiscounted_is_russell_and_norvigs_figure_17_3():
    table = [[0.812, 0.868, 0.918, 1], [0.762, WALL, 0.66, -1], [0.705, 0.655, 0.611, 0.388]]
    assert_allclose(value_map(level("book-undiscounted")), table, atol=0.0005)


@pytest.mark.parametrize(
    ("gamma", "slide"),
    [(0, [-2, -2, -2, 10, 1, -1]), (0.9, [-5, 0.9, 4.1, 10, 1.9, -7.6]), (1, [-13, 1.5, 4.3, 10, 0.8, -23])],
)
def test_student_is_silvers_reward_process(gamma, slide):
    v = values(level("student"), gamma)
    for name, printed in zip(
        ["Class 1", "Class 2", "Class 3", "Pass", "Pub", "Facebook"], slide, strict=True
    ):
        assert v[name] == pytest.approx(printed, abs=0.5 if printed < -10 else 0.05)  # two figures


def test_the_others_are_as_their_descriptions_say():
    assert_allclose(value_map(level("corridor")), [[0.729, 0.81, 0.9, 1, 0]])
    assert level("four-rooms").n_states == 104
    assert start_value(level("four-rooms")) == pytest.approx(0.95**19)
    assert_allclose(solve(level("bandit").model, 1).q[0], [1, 1.2, 2])
    # Ten steps round, three of them in mud at 3 each.
    assert start_value(level("ice-bridge")) == pytest.approx(-7 - 9)
    assert start_value(replace(level("temptation"), gamma=0.68)) == pytest.approx(0.68)
    assert start_value(replace(level("temptation"), gamma=0.69)) == pytest.approx(10 * 0.69**7)


def test_the_manual_lists_them_all_and_its_examples_have_no_faults():
    manual = (LEVELS.parent / "docs" / "levels.md").read_text("utf-8")
    assert [name for name in bundled_levels() if f"`{name}`" not in manual] == []
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert [inspect(Source("example", text, "example.toml")).findings for text in examples] == [[], []]
