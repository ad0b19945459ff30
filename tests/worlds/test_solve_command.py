import json

import pytest
from click.testing import CliRunner

from rlplay.cli import main

GRAPH = """
start = "home"
terminal = ["work"]
transitions = [
  { from = "home", action = "walk", to = "work", reward = -4 },
  { from = "home", action = "bus", to = "work", p = 0.5, reward = -1 },
  { from = "home", action = "bus", to = "home", p = 0.5, reward = -1 },
  { from = "home", action = "[/]", to = "lost" },
  { from = "lost", action = "walk", to = "lost", reward = -1 },
]
"""


def solve(*args):
    return CliRunner().invoke(main, ["solve", *map(str, args)])


@pytest.fixture
def level(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_json_of_a_graph_leaves_out_illegal_actions_and_has_null_for_infinity(level):
    assert json.loads(solve(level("commute.toml", GRAPH), "--json").stdout) == {
        "gamma": 1,
        "v": {"home": -2, "work": 0, "lost": None},
        "q": {"home": {"walk": -4, "bus": -2, "[/]": None}, "work": {}, "lost": {"walk": None}},
        "policy": {"home": ["bus"], "work": [], "lost": ["walk"]},
        "start_value": -2,
    }


def test_json_of_a_grid_with_policy_sweeps_and_gamma(level):
    result = solve(level("row.txt", "S.G"), "--json", "--policy", "random", "--sweeps", 2, "-s", "gamma=0.5")
    solution = json.loads(result.stdout)
    # After one sweep both cells are -1. Then -1 + 0.5 * -1, and -1 + 0.5 * 3/4 * -1.
    assert solution["v"] == {"0,0": -1.5, "0,1": -1.375, "0,2": 0}
    assert solution["q"]["0,2"] == {"up": 0, "right": 0, "down": 0, "left": 0}
    assert solution["policy"]["0,0"] == ["right"]


def test_json_of_gymnasium_tasks_uses_their_labels():
    cliff = json.loads(solve("CliffWalking-v1", "--json", "-s", "gamma=1").stdout)
    assert (len(cliff["v"]), cliff["v"]["36"], cliff["policy"]["36"]) == (48, -13, ["0"])
    cards = json.loads(solve("Blackjack-v1", "--json").stdout)
    assert len(cards["v"]) == len(cards["q"]) == len(cards["policy"]) == 380
    assert (cards["policy"]["20,10,0"], cards["policy"]["13,2,1"], cards["v"]["22,5,0"]) == (["0"], ["1"], 0)


def test_a_grid_is_shown_as_a_map(level):
    lines = solve(level("bend.txt", "S.\n#G")).stdout.splitlines()
    assert [line.replace("█", "").split() for line in lines[2:5]] == [["S→", "↓"], ["-2", "-1"], ["G"]]
    assert lines[-1] == "Value at the start: -2"


def test_a_graph_is_shown_as_a_table_with_its_infinities_explained(level):
    text = solve(level("commute.toml", GRAPH)).stdout
    assert "home -2 bus walk -4, [/] -∞" in " ".join(text.split())
    assert "1 state with value -∞" in text


def test_a_huge_world_is_summed_up_but_its_json_is_whole(level):
    path = level("long.txt", "S" + "." * 600 + "G")
    assert json.loads(solve(path, "--json").stdout)["v"] == {f"0,{x}": x - 601 for x in range(602)}
    text = solve(path).stdout
    assert "Values run from -601 to -1." in text
    assert len(text.splitlines()) < 10


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["CartPole-v1"], "Learn it instead"),
        (["cliff", "-s", "gamma=1.5"], "from 0 to 1"),
        (["cliff", "-s", "gamma=high"], "from 0 to 1"),
        (["cliff", "-s", "alpha=0.1"], "only setting is gamma"),
    ],
)
def test_bad_usage_is_explained(args, message):
    result = solve(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
