import csv
import doctest
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rlplay
from tests.own.agents import QLearning
from tests.own.helpers import ROOT, invoke


def test_the_documented_examples():
    path = ROOT / "docs/python.md"
    Path("doc.txt").write_text(path.read_text(encoding="utf-8").replace("```", ""), encoding="utf-8")
    failed, tried = doctest.testfile("doc.txt", module_relative=False, encoding="utf-8")
    assert (failed, tried > 15) == (0, True)


def test_importing_rlplay_imports_nothing_heavy():
    subprocess.run([sys.executable, "-c", "import sys, rlplay; sys.exit('numpy' in sys.modules)"], check=True)


def test_returns_cover_every_episode_of_a_long_run():
    invoke("run bandit --episodes 2500 --csv all.csv")
    with Path("all.csv").open() as file:
        expected = [float(row["return"]) for row in csv.DictReader(file)]
    run = rlplay.make("bandit").advance(episodes=2500)
    assert run.returns.tolist() == expected
    assert run.goto(7).returns.tolist() == expected[: run.episodes]


def test_a_class_runs_but_cannot_be_saved():
    mine, theirs = (rlplay.make("cliff", each, alpha=0.5).advance(300) for each in (QLearning, "q-learning"))
    assert np.array_equal(mine.rewind(100).q, theirs.goto(200).q)
    with pytest.raises(rlplay.UserError, match=r"file\.py:Name"):
        mine.save("mine.rlplay")


@pytest.mark.parametrize(
    "misuse",
    [
        lambda run: run.advance(-1),
        lambda run: run.goto(1.5),
        lambda run: run.advance(5, until="rewad > 0"),
        lambda run: run.save("notes.txt"),
        lambda run: rlplay.make("cliff", alpha=2),
    ],
)
def test_misuse_is_a_user_error(misuse):
    with pytest.raises(rlplay.UserError):
        misuse(rlplay.make("cliff"))


def test_an_interrupted_cell_leaves_a_run_that_can_go_on():
    class Interrupted:
        def learn(self, t, now):
            self.q[0, 0] += 1
            if now.step == 50:
                raise KeyboardInterrupt

    run = rlplay.make("cliff", Interrupted)
    with pytest.raises(KeyboardInterrupt):
        run.advance(100)
    assert run.q[0, 0] == run.step < 50
    assert run.advance(49 - run.step).q[0, 0] == 49
