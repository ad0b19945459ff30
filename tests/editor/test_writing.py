import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rlplay.catalog import bundled_levels
from rlplay.errors import UserError
from rlplay.levelfile import editing, generators, read_level
from rlplay.levelfile.build import build_world
from rlplay.levelfile.draft import Draft, toml_path
from rlplay.levelfile.faults import faults_of
from rlplay.levelfile.level import TileRule
from tests.editor.helpers import assert_same_world

GRIDS = [text for path in bundled_levels().values() if "transitions" not in (text := path.read_text("utf-8"))]
LEVELS = [
    *((text, "a.toml", {}) for text in GRIDS),
    ("SFFF\nFHFH\nHFFG", "a.txt", {}),
    ("#####\n#S G#\n#   #\n#####", "a.txt", {}),
    ("S;;0,5\n;#;-1", "a.csv", {}),
    ("0 1 3\n2 0 0", "a.txt", {"0": "floor", "1": "wall", "2": "start", "3": "goal"}),
    ("S,thin ice,G\n,,.", "a.csv", {"thin ice": "hole", ".": "wall"}),
    ('S"\\\n..g', "a.txt", {'"': "wall", "\\": "hole"}),
    (
        'map="S.xG" # one\ntiles.x.kind="wall"\ngamma=0.5\n[[change]]\nstep=3\ntiles.x.kind="hole"',
        "a.toml",
        {},
    ),
    ('# one\nmap="S.xG"\ntiles={x="wall"}\nchange=[{step=3, step_reward=-2}]', "a.toml", {}),
    ('map=["S.x",\n"..G"] # one\n[tiles]\nx="wall" # two\nG="goal" # three\n', "a.toml", {}),
    ('map=[["S","",5]]\n[tiles.x]\nends=true\n[[change]]\nstep=2\n[tiles.y]\nkind="goal"', "a.toml", {}),
    ('map="SaG"\n[tiles.a]\n[[change]]\nstep=2\ntiles.G.jump="a"\n[[change]]\nstep=4\nslip=1', "a.toml", {}),
    ("# one\r\nmap='''\r\n  S . w\r\n  . . G\r\n'''\r\n", "a.toml", {"w": "wall"}),
]

rewards = st.floats(-1e100, 1e100) | st.integers(-5, 5).map(float)
chances = st.floats(0, 1) | st.just(2 / 3)
words = st.text(st.sampled_from("ab é\"'\\#=[]\n\t\x1b🙂"), max_size=8).map(str.strip)
symbols = st.sampled_from([*"mGgHF07.#,;'\"\\[=é", "lava", "🙂", "+1", "a,b"])
rules = st.fixed_dictionaries(
    {},
    optional={
        "gamma": chances,
        "step_reward": rewards,
        "bump_reward": rewards,
        "slip": chances,
        "payoff": st.sampled_from(["entry", "exit"]),
        "moves": st.sampled_from([4, 8, 9]),
        "max_steps": st.integers(1, 10**9),
    },
)
tile_rules = st.builds(
    TileRule,
    kind=st.sampled_from([None, "floor", "wall", "start", "goal", "hole", "cliff"]),
    reward=st.none() | rewards,
    jump=st.sampled_from([None, None, None, "S"]),
    colour=st.sampled_from([None, "#f0883e", "#012345"]),
)


def edited(level, draw):
    stage = draw(st.integers(0, len(level.changes)))
    rows, columns = level.map.cells.shape
    match draw(st.sampled_from(["paint", "paint", "resize", "rules", "tile", "words", "generate"])):
        case "paint":
            cells = st.lists(st.tuples(st.integers(0, rows - 1), st.integers(0, columns - 1)), max_size=6)
            brush = st.sampled_from([*editing.brushes(level.stages()[stage]), "-0.25", "+1e+20"])
            return editing.painted(level, stage, draw(cells), draw(brush))
        case "resize":
            return editing.resized(level, draw(st.integers(1, 6)), draw(st.integers(1, 6)))
        case "rules":
            wind = st.fixed_dictionaries({}, optional={"wind": st.tuples(*[st.integers(-1, 2)] * columns)})
            return editing.with_rules(level, stage, draw(rules) | draw(wind))
        case "tile":
            symbol = draw(symbols)
            level = editing.with_tile(level, stage, symbol, draw(tile_rules))
            return editing.painted(level, stage, [(rows - 1, columns // 2)], symbol)
        case "words":
            return replace(level, name=draw(words) or "a", description=draw(words))
    generate = draw(st.sampled_from([generators.maze, generators.lake, generators.frozen_lake]))
    return generate(level, stage, np.random.default_rng(draw(st.integers(0, 99))))


@settings(
    max_examples=int(os.environ.get("RLPLAY_EXAMPLES", 150)),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.sampled_from(LEVELS), st.data())
def test_whatever_is_saved_reads_back_as_the_same_world(original, data):
    draft = Draft(*original)
    level = draft.level
    for _ in range(data.draw(st.integers(1, 5))):
        try:
            level = edited(level, data.draw)
        except UserError:
            continue  # refused, such as a maze of one cell
    text = draft.text_of(level, draft.path)
    for comment in ("# one", "# two", "# three", "# Sutton"):
        assert comment in text or comment not in original[0]
    if any(faults_of(level)):
        assert Draft(text, "a.toml", {}).level.map.same_as(level.map)
    else:
        assert_same_world(read_level(text, "a.toml", {}), build_world(level))


@pytest.mark.parametrize("original", LEVELS, ids=range(len(LEVELS)))
def test_saving_without_an_edit_keeps_the_world(original):
    draft = Draft(*original)
    text = draft.text_of(draft.level, draft.path)
    assert_same_world(read_level(text, "a.toml", {}), read_level(*original))
    again = Draft(text, "a.toml", {})
    assert again.text_of(again.level, again.path) == text


def test_only_what_changed_is_rewritten():
    before = '''# My marsh
gamma   = 0.90   # patient
slip = "1/4"
step_reward = -1

# seen from above
map = """
  S.m
  ..G
"""  # the end

[tiles.m]  # mud
colour = "Brown"
reward = -3 # sticky

[tiles.G]
reward = 5

[tiles.H]
reward = -5
'''
    draft = Draft(before.replace("\n", "\r\n"), "marsh.toml", {})
    level = editing.painted(draft.level, 0, [(1, 0)], "#")
    level = editing.with_rules(level, 0, {"gamma": 0.5, "moves": 8})
    level = editing.with_tile(level, 0, "m", replace(level.tiles["m"], reward=-4.0))
    after = before.replace("0.90", "0.5").replace("  ..G", "  #.G").replace("-3", "-4")
    after = after.replace("# seen", "moves = 8\n# seen")
    assert draft.text_of(level, draft.path) == after.replace("\n", "\r\n")


def test_a_failed_save_leaves_the_old_file_and_the_edits(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = Path("a.toml")
    path.write_text('map = "S.G"')
    draft = Draft(path.read_text(), "a.toml", {})
    draft.apply(editing.painted(draft.level, 0, [(0, 1)], "H"))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match=r"a\.toml: cannot write: No space"):
        draft.save(draft.level, draft.text_of(draft.level, path), path)
    assert (path.read_text(), draft.modified, draft.last_saved) == ('map = "S.G"', True, None)
    assert list(Path().iterdir()) == [path]


def test_a_level_is_always_saved_as_toml():
    names = ["a", "a.txt", "a.TOML", "lake-0.5", "up/a.csv"]
    assert [str(toml_path(name)) for name in names] == [
        "a.toml",
        "a.toml",
        "a.TOML",
        "lake-0.5.toml",
        "up/a.toml",
    ]
    for name in ("", ".", "..", "up/"):
        with pytest.raises(UserError, match="file name"):
            toml_path(name)
