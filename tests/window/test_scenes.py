import json
import pickle

import numpy as np
import pytest

from rlplay.debugger.session import finish
from rlplay.scenes.camera import VIEWPORT, Camera, sight_of
from rlplay.scenes.diagram import layout_of
from rlplay.scenes.frame import Frame
from rlplay.scenes.grid import GridPart
from rlplay.scenes.heat import best_of, heat_of
from rlplay.scenes.palette import DARK, LIGHT
from rlplay.scenes.shapes import Label, Stroke
from rlplay.window.page import pixels
from rlplay.window.raster import Painter
from rlplay.worlds.grid import SYMBOLS, Tile
from tests.window.helpers import session_at

NAN = float("nan")


def frame_of(session, camera=None):
    moment = session.moment()
    return (camera or Camera()).frame(moment.world, sight_of(moment))


def one_cell(actions, q):
    part = GridPart({0: Tile("floor")}, np.zeros((1, 1), int), actions, np.array([[q]]), (), (9, 9), [])
    return Frame("", "", part, [], [])


@pytest.mark.parametrize(
    ("moves", "action", "x", "y"),
    [
        (4, "up", 70, 8), (4, "right", 93, 30), (4, "down", 30, 93), (4, "left", 7, 70),
        (8, "up", 50, 25), (8, "up-right", 72, 28), (8, "down-left", 28, 72), (8, "down-right", 72, 72),
        (9, "up-left", 28, 28), (9, "stay", 57, 50),
    ],
)  # fmt: skip
def test_an_actions_value_colours_its_own_side_of_the_cell(moves, action, x, y):
    actions = tuple(SYMBOLS)[:moves]
    for value, colour in ((1.0, DARK.heat[-1]), (-1.0, DARK.heat[0])):
        q = [value if name == action else 0.0 for name in actions]
        painter = Painter((400, 400), DARK)
        scene = one_cell(actions, q).scene(DARK)[0]
        painter.scene(scene, 0, 0, 400, 400)
        # A little inside the wedge, clear of numbers and arrowheads.
        around = {painter.finished().get_at((4 * x + d, 4 * y + d))[:3] for d in (-4, 0, 4)}
        assert tuple(bytes.fromhex(colour[1:])) in around


def test_the_picture_follows_the_beats_of_a_step_and_goes_back():
    session = session_at(0, 'map = "S G"\nmoves = 4', alpha=0.5)
    finish(session.goto_beat(1, 1))
    assert np.isnan(frame_of(session).picture.q).all()
    finish(session.next_step())
    frame = frame_of(session)
    # One update: 0 + 0.5 * (-1 - 0).
    assert sorted(frame.picture.q[0, 0]) == [-0.5, 0, 0, 0]
    assert frame.caption == "episode 1  ·  step 1  ·  return -1"
    finish(session.previous_step())
    assert np.isnan(frame_of(session).picture.q).all()
    assert sorted(frame.picture.q[0, 0]) == [-0.5, 0, 0, 0]


def test_an_exit_cell_shows_its_one_value():
    frame = frame_of(session_at(200, 'map = "S +3"\npayoff = "exit"', alpha=1))
    assert "exit 3" in [shape.text for shape in frame.scene(DARK)[0].shapes if isinstance(shape, Label)]


def test_ties_are_all_greedy_unless_nothing_is_better():
    q = np.array([[1, 1, 0], [2, 2, NAN], [NAN, NAN, 5]])
    assert best_of(q).tolist() == [[True, True, False], [False] * 3, [False, False, True]]


def test_a_ruinous_action_does_not_take_up_the_colour_scale():
    assert heat_of(np.array([[-1, -2, -3, -100], [-4, -5, -6, -7.0]])) == (-7, -1, True)
    assert heat_of(np.array([[0, 0, 0, 0], [0, 0, 0, 1.0]])) == (0, 1, False)


def test_a_huge_map_is_sent_as_a_viewport_that_holds_the_agent():
    rows = ["." * 300] * 150 + ["." * 200 + "S" + "." * 98 + "G"] + ["." * 300] * 149
    session, camera = session_at(0, f"map = {json.dumps(chr(10).join(rows))}"), Camera()
    for step in range(0, 3000, 100):
        finish(session.goto(step))
        frame = frame_of(session, camera)
        rows, columns = camera.viewport(session.run.world, session.moment().position)
        row, column = frame.picture.agent
        assert frame.picture.cells.shape == VIEWPORT
        assert session.run.world.states[rows, columns][row, column] == session.moment().position
        assert len(pickle.dumps(frame)) < 50_000


def test_a_graph_marks_only_the_outcome_that_happened():
    session = session_at(0, "predictor")
    while not session.moment().ended:
        finish(session.next_step())
    shapes = frame_of(session).scene(DARK)[0].shapes
    assert sum(isinstance(shape, Stroke) and shape.colour == "updated" for shape in shapes) == 1


def test_a_long_graph_is_shown_from_where_the_agent_is():
    links = ",".join(f'{{from = "s{i}", to = "s{i + 1}"}}' for i in range(200))
    session, camera = session_at(0, f'start = "s0"\nterminal = ["s200"]\ntransitions = [{links}]'), Camera()
    for step in (0, 40, 199, 200, 201):
        finish(session.goto(step))
        diagram = frame_of(session, camera).picture.diagram
        assert f"s{step if step <= 200 else 1}" in [node.name for node in diagram.nodes]
        assert len(np.unique(layout_of(diagram).places, axis=0)) == len(diagram.nodes) <= 32


@pytest.mark.parametrize(
    "env", ["windy", "max-bias", "Taxi-v4", "Blackjack-v1", "CartPole-v1", "MountainCar-v0", "Acrobot-v1"]
)
def test_every_kind_of_world_is_drawn_in_both_themes_at_any_size(env):
    frame = frame_of(session_at(30, env))
    for palette, size in ((DARK, (640, 400)), (LIGHT, (320, 900)), (DARK, (900, 220))):
        picture = pixels(frame, palette, size)
        middle = picture[size[1] // 4 : -size[1] // 4]
        assert picture[0, 0].tobytes().hex() == palette.background[1:]
        assert (middle != picture[0, 0]).any(axis=2).mean() > 0.003


@pytest.mark.parametrize("name", ["\u200b", "\u0301", "🙂 迷路", "long " * 500])
def test_odd_names_and_diverged_values_are_drawn(name):
    frame = one_cell(tuple(SYMBOLS)[:4], [np.inf, -np.inf, 1e308, 1.0])._replace(title=name)
    assert pixels(frame, DARK, (320, 220)).shape == (220, 320, 3)
