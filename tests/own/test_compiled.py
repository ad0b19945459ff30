import pytest

from rlplay.agents.own.faults import AlgorithmError
from rlplay.debugger.recipe import recipe
from rlplay.debugger.run import Run
from rlplay.engine.state import same
from tests.own.helpers import agent


def both(name, **settings):
    return [Run(recipe("cliff", name, settings), mode) for mode in ("compiled", "interpreted")]


def test_compiled_is_identical_to_python():
    runs = both(agent("Curious"), gamma=0.97)
    records = [run.recorder(500, 500) for run in runs]
    for run, record in zip(runs, records, strict=True):
        run.advance(3000)
        run.advance(record=record)
    assert runs[0].fast.compiled and runs[0].recording.compiled, runs[0].not_compiled
    assert same(*({"steps": record.steps, "events": record.events} for record in records))
    assert same(runs[0].snapshot(), runs[1].snapshot())


@pytest.mark.parametrize(
    ("kind", "error"), [(0, "IndexError"), (2, "ZeroDivisionError"), (3, "ValueError"), (4, "UnboundLocal")]
)
def test_compiled_fails_where_python_does(kind, error):
    runs = both(agent("Curious"), trouble=5, kind=kind)
    for run in runs:
        with pytest.raises(AlgorithmError, match=error):
            run.advance(3000)
    assert runs[0].fast.compiled
    assert same(runs[0].snapshot(), runs[1].snapshot())


def test_a_number_too_large_for_the_machine_hands_the_run_to_python(monkeypatch):
    monkeypatch.setattr("rlplay.engine.compiler._loops", {})
    runs = both(agent("Curious"), trouble=5, kind=1)
    for run in runs:
        run.advance(1000)
    assert "plain Python" in runs[0].not_compiled
    assert same(runs[0].snapshot(), runs[1].snapshot())


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("x = [a for a in range(3)]", "mine.py:6 uses [a for a in range(3)]"),
        ("x = self.q[0].sum()", "mine.py:6 uses self.q[0].sum"),
        ("x = self.q[0] * 2.0", "mine.py:6 needs new arrays"),
    ],
)
def test_what_cannot_compile_says_why_and_runs_on(write, line, reason):
    run, _ = both(write(f"class Mine:\n def learn(self, t, now):\n  {line}\n  self.q[0, 0] += 1"))
    run.advance(10)
    assert run.action_values()[0, 0] == 10
    assert reason in run.not_compiled


def test_the_cache_key_covers_the_code_and_its_constants(write):
    def key(constant, sign):
        text = f"K = {constant}\nclass Mine:\n def learn(self, t, now):\n  self.q[0, 0] {sign}= K"
        return both(write(text))[0].fast.loop.path

    assert len({key(1, "+"), key(2, "+"), key(1, "-"), key("3 - 2", "+")}) == 3
