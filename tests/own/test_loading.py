import json
from pathlib import Path

import numpy as np
import pytest

import rlplay
from rlplay.debugger.provenance import Question, why
from rlplay.debugger.recipe import recipe
from rlplay.debugger.run import Run
from rlplay.debugger.session import Session, finish
from rlplay.engine.state import same
from tests.app.driver import playing
from tests.own.helpers import EXAMPLE, ROOT, agent, invoke

RAISES = """
    class Mine:
        def learn(self, t, now):
            self.q[t.state, t.action] -= 1
            if now.step == 40:
                {}["oops"]
    """


def learner(body, members=""):
    return f"class Mine:\n    {members}\n    def learn(self, t, now):\n        {body}\n"


def test_the_example_is_short_and_is_sarsa():
    assert len((ROOT / "examples/my_sarsa.py").read_text().splitlines()) <= 25
    mine, theirs = (rlplay.make("cliff", name, alpha=0.5).advance(2000) for name in (EXAMPLE, "sarsa"))
    assert np.array_equal(mine.q, theirs.q)


@pytest.mark.parametrize(("file", "name"), [("sarsa", "sarsa"), ("monte_carlo", "mc")])
def test_a_copy_of_a_built_in_file_works(file, name):
    Path("copied.py").write_text((ROOT / f"rlplay/agents/{file}.py").read_text())
    mine, theirs = (rlplay.make("book", each).advance(500) for each in ("copied.py:ALGORITHM", name))
    assert np.array_equal(mine.q, theirs.q)
    assert mine.q[np.isfinite(mine.q)].any()


def test_plain_writes_are_traced_with_their_terms():
    for name, file in ((agent("QLearning"), "mine"), ("q-learning", "theirs")):
        assert invoke(f"run cliff --steps 300 -s alpha=0.3 --trace {file}.jsonl", name).exit_code == 0
    assert Path("mine.jsonl").read_text() == Path("theirs.jsonl").read_text()


def test_why_finds_plain_writes():
    answers = []
    for name in (EXAMPLE, "sarsa"):
        session = Session(Run(recipe("cliff", name, {"alpha": 0.5}), "interpreted"))
        finish(session.goto(400))
        search = why(session, Question(session.run.twin().state, 0, 400))
        with pytest.raises(StopIteration) as stop:
            while True:
                next(search)
        answers.append([(c.step, c.after, c.share, c.update["borrowed_state"]) for c in stop.value.value])
    assert answers[0] == answers[1] != []


def test_numbers_arrays_and_tables_of_its_own_are_rewound():
    session = Session(Run(recipe("cliff", agent("Curious")), "interpreted"))
    finish(session.goto(150))
    then = session.run.snapshot()
    finish(session.goto(600))
    assert session.run.agent.tries.sum() > 550
    finish(session.goto(150))
    assert same(session.run.snapshot(), then)


def test_settings_of_its_own(write):
    mine = write(learner("self.q[t.state, t.action] = self.prize * self.times", "prize = 0.5; times = 2"))
    report = json.loads(invoke("run cliff --steps 1 --json -s prize=1.5", mine).stdout)
    assert (report["algorithm"], report["settings"]["prize"]) == ("mine.py:Mine", 1.5)
    assert max(report["v"].values()) == 3
    assert "whole number" in invoke("run cliff -s times=0.5", mine).stderr
    assert "Declared by" not in invoke("list").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = (", 'mine.py", line 4'),
        ("1 / 0", "1 / 0"),
        ("raise SystemExit(3)", "SystemExit"),
        ("Mine = 3", "expected a class"),
        ("class Mien:\n def learn(self, t, now): pass", "Did you mean 'Mien'"),
        ("class Mine:\n def learn(self, t): pass", "def learn(self, t, now)"),
        (learner("pass", "def __init__(self): pass"), "__init__ is never called"),
        (learner("self.total = 1"), "mine.py:7: self.total has no starting value"),
        (learner("pass", "log = []"), "log is a list"),
        (learner("global n"), "mine.py:7: n is kept outside the agent"),
        (learner("np.random.rand()"), "self.chance.uniform()"),
        ("from random import choice\n" + learner("choice([1])"), "mine.py:8: choice"),
        ("rng = np.random.default_rng(0)\n" + learner("rng.random()"), "mine.py:8: rng"),
    ],
)
def test_faults_on_loading(write, text, message):
    result = invoke("run cliff", write(text))
    assert result.exit_code == 2
    assert message in result.stderr
    assert "/rlplay/" not in result.stderr


def test_a_missing_file():
    result = invoke("run cliff", "gone.py:Mine")
    assert (result.exit_code, "cannot read the file" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seen = []\n" + learner("seen.append(t.state)"), "mine.py:8: seen changes as the agent runs"),
        (learner("Mine.n += 1", "n = 0"), "Mine changes"),
        (learner("self.n += 0.5", "n = 0"), "start it as 0.0"),
        (learner("self.q[:] += 1"), "one entry at a time"),
        (learner("self.q[0, 4] = 1"), "IndexError"),
        (learner("pass", "def act(self, s, o, now): return 4"), "does not exist"),
        (learner("pass", "def act(self, s, o, now): pass"), "act returned None"),
        (learner("pass", "def act(self, s, o, now): self.q[s, 0] = 1"), "only in learn"),
    ],
)
def test_faults_at_the_first_step(write, text, message):
    result = invoke("run cliff --json -s max_steps=5", write(text))
    report = json.loads(result.stdout)
    assert (result.exit_code, report["steps"]) == (1, 0)
    assert message in report["findings"][0]["message"]


def test_an_error_in_mid_run_keeps_the_results_so_far(write):
    result = invoke("run cliff --json --trace t.jsonl -s max_steps=50 --save r.rlplay", write(RAISES))
    report = json.loads(result.stdout)
    message = report["findings"][0]["message"]
    assert (result.exit_code, report["steps"], report["findings"][0]["code"]) == (1, 39, "algorithm-error")
    assert sum(value for row in report["q"].values() for value in row.values()) == -39
    assert len(Path("t.jsonl").read_text().splitlines()) == 39
    assert 'mine.py", line 8, in learn' in message
    assert message.count('File "') == 1
    assert rlplay.load("r.rlplay", trust=["mine.py:Mine"]).step == 39


def test_what_it_prints_stays_out_of_the_json(write):
    result = invoke(
        "run cliff --json --steps 2 -s max_steps=5", write("print('hi')\n" + learner("print('ho')"))
    )
    assert json.loads(result.stdout)["steps"] == 2
    assert result.stderr.split()[:3] == ["hi", "ho", "ho"]


def test_a_run_keeps_its_code_when_the_file_is_edited(write):
    old = rlplay.make("cliff", write(learner("self.q[0, 0] += 1")), max_steps=1).advance(1100)
    new = rlplay.make("cliff", write(learner("self.q[0, 0] += 2"))).advance(10)
    assert (old.rewind(100).q[0, 0], new.q[0, 0]) == (1000, 20)
    assert old._run.twin().algorithm is old._run.algorithm


async def test_the_app_shows_the_working_and_offers_it_in_the_picker():
    async with playing("cliff", EXAMPLE) as app:
        await app.press("n")
        assert "MySarsa" in app.header
        assert "0 + 0.5 × (-" in app.pane(2)
        await app.press("o")
        assert "MySarsa" in app.screen_text


async def test_the_app_pauses_on_an_error_and_can_go_back(write):
    async with playing("cliff", write(RAISES), goto=100) as app:
        await app.until(lambda: "KeyError" in app.notices, seconds=20)
        await app.press("N")
        assert app.run.step == 38
        assert "worked back" in app.pane(2)


def test_the_manuals_agents_learn_the_cliff():
    page = (ROOT / "docs/own-algorithm.md").read_text(encoding="utf-8")
    blocks = [part.split("```")[0] for part in page.split("```python\n")[1:]]
    assert len(blocks) == 2
    for block in blocks:
        Path("mine.py").write_text(block, encoding="utf-8")
        assert rlplay.make("cliff", "mine.py", alpha=1).advance(6000).greedy().mean_return == -13


def test_it_may_build_on_other_classes(write):
    mine = write("""
        from rlplay.agents.algorithm import Agent
        from tests.own.agents import QLearning
        class Mine(QLearning, Agent):
            count = 0
            def learn(self, t, now):
                self.count += 1
                super().learn(t, now)
        """)
    with pytest.warns(UserWarning, match="not compiled: mine.py:10 uses super"):
        own, theirs = (rlplay.make("cliff", name, alpha=0.5).advance(200) for name in (mine, "q-learning"))
    assert np.array_equal(own.q, theirs.q)
    assert own._run.agent.count == 200
