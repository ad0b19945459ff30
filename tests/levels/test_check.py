import json

import pytest
from click.testing import CliRunner

from rlplay.cli import main


@pytest.fixture
def check(tmp_path):
    def run(text, *options):
        path = tmp_path / "level.txt"
        path.write_text(text, "utf-8")
        return CliRunner().invoke(main, ["check", str(path), *options], catch_exceptions=False)

    return run


def test_json_says_how_the_file_was_read(check):
    result = check("S.x\n..G", "--json", "--tile", "x=wall")
    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert (report["format"], report["states"], report["actions"], report["findings"]) == ("text", 5, 4, [])
    assert (report["rules"]["family"], report["rules"]["gamma"], report["start_value"]) == ("maze", 1, -3)
    assert report["rules"]["tiles"]["G"] == {"kind": "goal", "reward": -1, "ends": True}


def test_the_page_shows_map_policy_rules_and_value(check):
    page = " ".join(check('name = "[/] [red]"\ngamma = 0.5\nmap = "S . +8"').stdout.split())
    for part in ("[/] [red]:", "S . +8", "→ → +8", "payoff grid", "Rules gamma 0.5", "Optimal value 4 from"):
        assert part in page


LOOP = (
    'start = "a"\ntransitions = [{ from = "a", to = "b", reward = 1 }, { from = "b", to = "a", reward = -1 }]'
)
TRAP = """start = "a"
transitions = [
  { from = "a", action = "in", to = "trap" }, { from = "trap", to = "trap", reward = -1 },
  { from = "a", action = "out", to = "end" },
]"""


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("S.#G", {"unreachable-goal": "error", "never-ends": "error"}),
        ("S . -1 +1", {"unreachable-goal": "error"}),
        ("G.S#G", {"unreachable-goal": "warning"}),
        ("G.S#.", {"never-ends": "note"}),
        ('map = "S.G"\n[[change]]\nstep = 9\nmap = "S#G"', {"unreachable-goal": "warning"}),
        ('map = "S.G"\nstep_reward = 1', {"values-diverge": "error"}),
        ('map = "S.G"\nstep_reward = 1\ngamma = 0.9', {}),
        ('map = "S.G"\nstep_reward = 0', {"no-reward": "warning"}),
        (LOOP, {"values-diverge": "error", "never-ends": "error"}),
        (f"gamma = 0.9\n{LOOP}", {"never-ends": "note"}),
        (
            TRAP.replace('to = "trap" }', 'to = "tarp", reward = 1 }'),
            {"implied-endings": "note", "never-ends": "note"},
        ),
        (TRAP, {"never-ends": "warning"}),
        ("S,G\n,", {"empty-cells": "warning"}),
    ],
)
def test_findings_and_exit_status(check, text, findings):
    result = check(text, "--json")
    assert {found["code"]: found["severity"] for found in json.loads(result.stdout)["findings"]} == findings
    assert result.exit_code == ("error" in findings.values())
    page = check(text)
    assert page.exit_code == result.exit_code
    assert all(f"{severity} ({code})" in page.stdout for code, severity in findings.items())


def test_an_unreadable_file_exits_with_2(check):
    result = check("S..\n.G")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "level.txt:2:3:" in result.stderr


@pytest.mark.parametrize(("name", "states", "actions"), [("FrozenLake-v1", 16, 4), ("CartPole-v1", None, 2)])
def test_gymnasium_tasks(name, states, actions):
    report = json.loads(CliRunner().invoke(main, ["check", name, "--json"]).stdout)
    assert (report["format"], report["states"], report["actions"]) == ("gymnasium", states, actions)
    assert CliRunner().invoke(main, ["check", name]).exit_code == 0
