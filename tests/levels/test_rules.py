"""What each rule of a grid does to the model."""

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlplay.levelfile import read
from rlplay.levelfile.build import build_world
from rlplay.levelfile.level import GridLevel, Map
from rlplay.levelfile.meaning import family_of, spelt_out
from tests.levels.helpers import grid, outcomes, start_value, world_of


def test_a_lake_has_gymnasiums_dynamics():
    rows = ["SFFH", "FHFS", "FFFG"]
    world, table = world_of("\n".join(rows)), gymnasium.make("FrozenLake-v1", desc=rows).unwrapped.P
    for state in np.flatnonzero(~world.terminal):
        for number, action in enumerate(["left", "down", "right", "up"]):
            expected = {}
            for chance, next_state, reward, done in table[state][number]:
                key = (world.label(next_state), reward, done)
                expected[key] = expected.get(key, 0) + chance
            assert outcomes(world, world.label(state), action) == pytest.approx(expected)
    assert world.gamma == 0.99
    assert list(world.model.start[[0, 7]]) == [0.5, 0.5]


@pytest.mark.parametrize(
    ("text", "tiles", "family"),
    [
        ("SFHG", {}, "FrozenLake"),
        ("sf*g", {"*": "hole"}, "FrozenLake"),
        ("SHG", {}, "maze"),
        ("S.F", {"F": "goal"}, "maze"),
        ("SF#G", {"F": "floor"}, "maze"),
        ("S . 5", {}, "payoff grid"),
        ("S01G", {"0": "floor", "1": "wall"}, "maze"),
    ],
)
def test_the_family_is_decided_after_tiles_are_defined(text, tiles, family):
    assert family_of(read(text, "level.txt", tiles).level).name == family


def test_each_family_prices_its_goal_and_hole():
    assert outcomes(grid("H S G"), "0,1", "left") == {("0,0", -100, True): 1}
    assert outcomes(grid("H S G", "step_reward = -3"), "0,1", "right") == {("0,2", -3, True): 1}
    assert outcomes(grid("H S G 5"), "0,1", "left") == {("0,0", -1, True): 1}
    assert outcomes(grid("H S G 5"), "0,1", "right") == {("0,2", 1, True): 1}


def test_with_exit_payoff_entering_is_a_move_and_leaving_pays():
    world = grid("H S G", 'payoff = "Exit"')
    assert outcomes(world, "0,1", "left") == {("0,0", -1, False): 1}
    assert outcomes(world, "0,0", "exit") == {("0,0", -100, True): 1}
    assert outcomes(world, "0,2", "exit") == {("0,2", 0, True): 1}
    assert world.legal.sum(axis=1).tolist() == [1, 4, 1]


def test_a_slip_veers_to_the_nearest_direction_on_each_side_and_is_marked():
    world = grid("...\n.S.\n..G", 'slip = "1/5"\nmoves = 9')
    expected = {("0,1", -1, False): 0.8, ("0,0", -1, False): 0.1, ("0,2", -1, False): 0.1}
    assert outcomes(world, "1,1", "up") == pytest.approx(expected)
    assert outcomes(world, "1,1", "stay") == {("1,1", -1, False): 1}
    assert world.model.slipped[world.model.outcomes(4, 0)].tolist() == [False, True, True]


def test_wind_is_added_to_the_move_and_stops_at_a_wall():
    world = grid(". . G\n. # .\n. . .\n. . .\nS . .", "wind = [3, 3, -1]\nbump_reward = -5")
    assert outcomes(world, "4,0", "down") == {("2,0", -1, False): 1}
    assert outcomes(world, "4,0", "right") == {("2,1", -1, False): 1}
    assert outcomes(world, "2,1", "up") == {("2,1", -5, False): 1}
    assert outcomes(world, "2,2", "up") == {("2,2", -1, False): 1}
    assert outcomes(world, "2,2", "left") == {("3,1", -1, False): 1}


def test_a_jump_pays_on_leaving_and_lands_on_any_cell_of_its_target():
    world = grid(
        "S A a a B G", "slip = 0.5", '[tiles.A]\njump = "a"\nreward = 7\n[tiles.a]\n[tiles.B]\njump = "G"'
    )
    assert outcomes(world, "0,0", "right")["0,1", -1, False] == 0.5
    assert outcomes(world, "0,1", "up") == {("0,2", 7, False): 0.5, ("0,3", 7, False): 0.5}
    assert outcomes(world, "0,4", "left") == {("0,5", -1, True): 1}


def test_tiles_can_be_new_or_amended_in_either_case():
    tables = '[tiles]\nX = "wall"\nG = { reward = 9 }\nc = { kind = "floor", reward = 2, colour = "#FA0" }\n'
    world = grid("x g S c L C", tables=tables + "L = { ends = true, reward = -4 }")
    assert [tile.kind for tile in world.tiles] == ["wall", "goal", "start", "floor", "hole", "cliff"]
    assert outcomes(world, "0,2", "left") == {("0,1", 9, True): 1}
    assert outcomes(world, "0,2", "right") == {("0,3", 2, False): 1}
    assert world.tiles[3].colour == "#ffaa00"


def test_the_command_line_overrides_a_tiles_kind():
    assert world_of('map = "S x G"\ntiles.x.kind = "wall"', "level.toml", x="floor").n_states == 3


CHANGING = """
map = "S . # G"
[[change]]
step = 10
map = "S # . G"
step_reward = -2
[[change]]
step = 20
map = "S . . G"
moves = 8
[[change]]
step = 30
tiles.G.reward = 5
"""


def test_changes_build_on_each_other_and_share_states_and_actions():
    world = world_of(CHANGING, "level.toml")
    stages = [world, *(change.world for change in world.changes)]
    assert [change.step for change in world.changes] == [10, 20, 30]
    assert {(stage.n_states, len(stage.actions)) for stage in stages} == {(4, 8)}
    assert [stage.legal[0].sum() for stage in stages] == [4, 4, 8, 8]
    assert [start_value(stage) for stage in stages] == [-np.inf, -np.inf, -6, 1]
    # Whoever stands where a wall appears can still walk out.
    assert outcomes(stages[1], "0,1", "right") == {("0,2", -2, False): 1}


@pytest.mark.parametrize(
    "text", ['map = "SFFH\\nFFFG"', 'map = "S.H.\\n...g"', 'map = "S H G . 3"', CHANGING]
)
def test_once_spelt_out_a_level_keeps_its_rules_in_any_family(text, monkeypatch):
    level = read(text, "level.toml", {}).level
    original, spelt = build_world(level), spelt_out(level)
    for other in ("SFG", "S.G", "S.5"):
        family = family_of(GridLevel("", Map.of([other])))
        monkeypatch.setattr("rlplay.levelfile.build.family_of", lambda _, family=family: family)
        world = build_world(spelt)
        for (_, one), (_, two) in zip(
            [(0, original), *original.changes], [(0, world), *world.changes], strict=True
        ):
            assert one.gamma == two.gamma
            assert np.array_equal(one.model.reward, two.model.reward)
            assert np.array_equal(one.model.probability, two.model.probability)


STEPS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def one_cell_at_a_time(rows, row, column, action, slip):
    """The rules as the manual words them, for a maze in which a bump costs 2."""
    down, right = STEPS[action]
    starts = [f"{r},{c}" for r, cells in enumerate(rows) for c, cell in enumerate(cells) if cell == "S"]
    found = {}
    for (dr, dc), chance in [
        ((down, right), 1 - slip),
        ((right, down), slip / 2),
        ((-right, -down), slip / 2),
    ]:
        r, c = row + dr, column + dc
        cell = rows[r][c] if 0 <= r < len(rows) and 0 <= c < len(rows[0]) else "#"
        if cell == "#":
            keys = [(f"{row},{column}", -2, False)]
        elif cell == "C":
            keys = [(start, -100, False) for start in starts]
        else:
            keys = [(f"{r},{c}", -100 if cell == "H" else -1, cell in "GH")]
        for key in keys if chance else []:
            found[key] = found.get(key, 0) + chance / len(keys)
    return found


@settings(max_examples=60, deadline=None)
@given(st.lists(st.text("..#SGHC", min_size=4, max_size=4), max_size=3), st.sampled_from([0, 0.3, 1]))
def test_the_model_agrees_with_a_plain_reading_of_the_rules(rows, slip):
    rows = ["S..C", *rows]
    world = grid("\n".join(rows), f"slip = {slip}\nbump_reward = -2")
    assert world.n_states == sum(cell not in "#C" for row in rows for cell in row)
    for row, column in world.coordinates:
        for action in STEPS:
            expected = (
                {} if rows[row][column] in "GH" else one_cell_at_a_time(rows, row, column, action, slip)
            )
            assert outcomes(world, f"{row},{column}", action) == pytest.approx(expected)
