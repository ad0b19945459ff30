"""Bad levels are refused with place, cause and cure."""

import shlex

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlplay.catalog import bundled_levels
from rlplay.errors import UserError
from rlplay.levelfile import read_level
from rlplay.text import printable
from tests.levels.helpers import refusal


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1:1: there is no map here."),
        ("...G", "1:1: the map has no start."),
        ("S..\n.\n..G", "2:2: this row has 1 cell, but the one on line 1 has 3."),
        ("S...\n...\n..G", "1:4: this row has 4 cells, but the one on line 2 has 3."),
        ("S,.,.\n.,G\n.,.,.", "2:4: this row has 2 cells"),
        ("Week one\n\n  S . .\n  . w G", "4:5: unknown tile 'w'. Say what it means, e.g. --tile w=wall"),
        ("S . .\n. .. G", "2:3: unknown tile '..'."),
        ('x = [\n  "SFF",\n  "FH?",\n]', "3:6: unknown tile '?'."),
        ("S . 0", "1:5: unknown tile '0': usually floor"),
        ("S;.;(1.5)", "1:5: cannot read '(1.5)' as a number."),
        ("S . inf", "1:5: 'inf' is not a finite number."),
        ("S . 1e999", "1:5: '1e999' is not a finite number."),
        ("S;.;1,000", "1:5: '1,000' could be 1000 or 1.000."),
        ("S\x1bG", "1:2: unknown tile '\\x1b'."),
    ],
)
def test_bare_grids(text, message):
    assert any(line.startswith(f"level.txt:{message}") for line in refusal(text))


def test_one_message_lists_every_option_to_add():
    advice = refusal("2 0 1\n* - 3")[-1]
    options = shlex.split(advice.partition(",")[0].replace("--tile=", "--tile "))[2::2]
    assert options == [f"{symbol}=KIND" for symbol in "201*-3"]


def test_a_mistyped_kind():
    assert refusal("SxG", x="wal") == ["--tile x=wal: unknown kind 'wal'. Did you mean 'wall'?"]


def test_a_toml_files_faults_come_all_at_once_in_order():
    text = """# gamma = 7
gama = 0.9
slip = 1.5
wind = [0, 1]
map = '''
  . . w
  . A
  . . G
'''
[tiles.A]
jump = "b"
moves = 8
[[change]]
step = 5
step_reward = inf
[[change]]
step = 5
map = "S G"
"""
    expected = [
        "2:1: unknown key 'gama'. Did you mean 'gamma'?",
        "3:1: slip cannot be 1.5.",
        "4:1: wind has 2 numbers, but the map has 3 columns.",
        "6:3: the map has no start.",
        "6:7: unknown tile 'w'.",
        "7:6: this row has 2 cells, but the one on line 6 has 3.",
        "10:1: tile 'A' jumps to 'b', which is not on the map.",
        "12:1: unknown key 'moves'. Move it above the first [table].",
        "15:1: step_reward cannot be inf.",
        "17:1: this change is not after the one at step 5.",
        "18:8: this map has 1 row of 2 cells, but the first has 3 of 3.",
    ]
    *lines, _advice = refusal(text, "l.toml")
    assert [line[7 : 7 + len(start)] for line, start in zip(lines, expected, strict=True)] == expected


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("gamma = 0,9", "Write decimals with a point."),
        ("gamma = .9", "Write a digit before the point"),
        ('gamma = "0.9"', "cannot be the text '0.9'. Write a number"),
        ("gamma = true", "cannot be true."),
        ("payoff = exit", "Put text in quotes."),
        ("name = “Maze”", "Use straight quotes."),
        ("slip = 2/3", "Put a fraction in quotes"),
        ("moves = 6", "Write 4, 8 or 9."),
        ('map = "S"', "given twice"),
        ('tiles.G.colour = "sunny"', '"#rrggbb"'),
        ('tiles.G.jump = "S"\ntiles.G.ends = true', "cannot have a jump"),
        ('tiles.S.jump = "#"', "jumps to '#', a wall."),
        ("tiles.S.ends = true", "cannot end the episode"),
        ("[change]", "double brackets"),
        ("[[change]]", "has no step"),
    ],
)
def test_toml_mistakes(line, cure):
    (message,) = refusal(f'map = "S.#G"\n{line}\n', "l.toml")
    assert message.startswith("l.toml:2:")
    assert cure in message


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (lambda: "S" + "." * 1_000_000, "past the limit of 1,000,000 states"),
        (lambda: "S" + "#" * 4_000_000, "past the limit of 4,000,000 cells"),
        (lambda: "S" + "," * 4_000_000, "past the limit of 4,000,000 cells"),
        (lambda: "S\n" * 100_001, "past the limit of 100,000 lines"),
        (lambda: "S " + " ".join(map(str, range(10, 10_010))), "past the limit of 10,000 different tiles"),
        (lambda: "SC" * 10_000, "past the limit of 30,000,000 outcomes"),
    ],
)
def test_limits(text, limit):
    assert limit in refusal(text())[0]


def test_a_flood_of_faults_is_cut_short():
    lines = refusal("S" + "".join(map(chr, range(0x4E00, 0x5E00))))
    assert len(lines) == 42
    assert "there are more" in lines[-2]


PIECES = [
    *"SGHCFA.#_01 \t\n\n,;\"'[]()={}-\\\x1b",
    "+1",
    "0,5",
    "nan",
    "Title",
    '"""',
    "```",
    "\r",
    "1e400",
    "é",
]
PIECES += [
    "map = ",
    "[[change]]\n",
    "step = 3\n",
    "[tiles.S]\n",
    "jump = ",
    "ends = true\n",
    "true",
    "[]",
    "{}",
]
SCRAPS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=10)
LEVELS = [path.read_text("utf-8") for path in bundled_levels().values()]


@st.composite
def damaged_levels(draw):
    text = draw(st.sampled_from(LEVELS))
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(st.sampled_from(["", *PIECES])) + text[at + draw(st.integers(0, 5)) :]


@settings(max_examples=400, deadline=None)
@given(
    st.tuples(SCRAPS, st.sampled_from(["l.txt", "l.csv", "l.toml"]))
    | st.tuples(damaged_levels(), st.just("l.toml"))
)
def test_any_text_gives_a_sound_world_or_a_placed_error(case):
    try:
        world = read_level(*case, {})
    except UserError as error:
        assert str(error).startswith(f"{case[1]}:")
        assert str(error) == printable(str(error))
    else:
        model = world.model
        assert np.allclose(np.bincount(model.pair, model.probability)[model.pair], 1)
        assert np.isfinite(model.reward).all()
        assert model.start.sum() == pytest.approx(1)
        assert not world.terminal[model.start > 0].any()
        assert not world.terminal[model.next_state[~model.terminated]].any()
