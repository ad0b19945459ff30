from itertools import product

import numpy as np
import pytest
from scipy.ndimage import label

from rlplay.errors import UserError
from rlplay.levelfile import editing, generators
from rlplay.levelfile.build import build_world
from rlplay.levelfile.draft import Draft
from rlplay.levelfile.fields import RULES
from rlplay.levelfile.typed import payoff_symbol, read_typed, size_of
from rlplay.ui.editor.appraisal import appraise
from tests.editor.helpers import drawing

SHIFTING = """
map = ["S.m", "..G"]
wind = [0, 1, 0]
tiles.m.reward = -3
[[change]]
step = 10
map = ["S#m", "..G"]
[[change]]
step = 20
wind = [1, 1, 2]
"""


def level_of(text, filename="a.txt", **tiles):
    return Draft(text, filename, tiles).level


def test_a_payoff_does_not_turn_a_maze_into_a_payoff_grid():
    level = editing.painted(level_of("S..G\n...."), 0, [(1, 3)], "-5")
    # Three steps at -1 without a discount; a payoff grid would give 0.9² × 1.
    assert appraise(level, 0).plan.start_value == -3


def test_a_wall_does_not_thaw_a_frozen_lake():
    level = editing.painted(level_of("SG\nFF"), 0, [(1, 0), (1, 1)], "#")
    # A third of the moves reach G and pay 1: v = 1/3 + 2/3 × 0.99 v.
    assert appraise(level, 0).plan.start_value == pytest.approx(1 / (3 - 2 * 0.99))


def test_resizing_keeps_every_map_and_wind_in_step():
    level = editing.resized(level_of(SHIFTING, "a.toml"), 3, 4)
    first, second, third = level.stages()
    assert (drawing(first), drawing(second)) == (["S.m.", "..G.", "...."], ["S#m.", "..G.", "...."])
    assert (second.rules["wind"], third.rules["wind"]) == ((0, 1, 0, 0), (1, 1, 2, 0))
    assert level.changes[1].map is None
    third = editing.resized(level, 1, 2).stages()[2]
    assert (drawing(third), third.rules["wind"], third.tiles["m"].reward) == (["S#"], (1, 1), -3)


def test_a_map_grows_by_its_own_kind_of_floor():
    assert drawing(editing.resized(level_of("SFG"), 1, 4)) == ["SFGF"]
    assert drawing(editing.resized(level_of("S.G", **{".": "wall"}), 1, 4)) == ["S.G_"]


@pytest.mark.parametrize(("size", "cause"), [("0x3", "at least 1"), ("1001x1000", "1,000,000"), ("x", "6x9")])
def test_a_bad_size_is_refused(size, cause):
    with pytest.raises(UserError, match=cause):
        editing.resized(level_of("S.G"), *size_of(size))


def test_painting_a_change_leaves_the_earlier_maps():
    level = editing.painted(level_of(SHIFTING, "a.toml"), 2, [(1, 0)], "H")
    assert list(map(drawing, level.stages())) == [["S.m", "..G"], ["S#m", "..G"], ["S#m", "H.G"]]


@pytest.mark.parametrize("generate", [generators.maze, generators.lake, generators.frozen_lake])
def test_a_random_map_always_joins_start_and_goal(generate):
    random, seen = np.random.default_rng(), set()
    for size in list(product(range(1, 10), repeat=2))[1:] * 3:
        level = generate(editing.resized(level_of("S.G"), *size), 0, random)
        cells = np.array(level.map.rows())
        regions, count = label(~np.isin(cells, ["#", "H"]))
        assert (cells.shape, cells[0, 0], cells[-1, -1]) == (size, "S", "G")
        assert regions[0, 0] == regions[-1, -1], drawing(level)
        assert count == 1 or generate is not generators.maze
        seen.add(tuple(drawing(level)))
    assert len(seen) > 120  # of 80 sizes


def test_a_random_map_stills_the_wind_and_keeps_the_rest():
    level = generators.maze(level_of(SHIFTING, "a.toml"), 2, np.random.default_rng())
    assert [stage.rules["wind"] for stage in level.stages()] == [(0, 1, 0), (0, 1, 0), ()]
    assert appraise(level, 2).findings == []


def test_a_frozen_lake_has_gymnasiums_rules():
    world = build_world(generators.frozen_lake(level_of("S..\n..G"), 0, np.random.default_rng()))
    assert (world.gamma, set(world.model.reward)) == (0.99, {0, 1})
    assert world.model.probability == pytest.approx(1 / 3)


def test_typed_rules_are_read_as_in_a_file():
    texts = {"slip": "2/3", "wind": "[0, −1 2]", "payoff": "Exit", "gamma": ".5", "moves": " "}
    assert read_typed(texts, RULES) == {"slip": 2 / 3, "wind": (0, -1, 2), "payoff": "exit", "gamma": 0.5}
    assert [payoff_symbol(text) for text in ("0", "5.0", "-.5")] == ["+0", "+5", "-0.5"]


def test_every_bad_rule_is_named_at_once():
    texts = {"gamma": "1.5", "step_reward": "nan", "bump_reward": "1,000", "wind": "0 x", "max_steps": "2.5"}
    with pytest.raises(UserError) as caught:
        read_typed(texts, RULES)
    assert [line.split()[0] for line in str(caught.value).split("\n")] == list(texts)
