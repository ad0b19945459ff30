"""Rewinding, branching and saving, none of which may copy the environment."""

import pytest

from rlplay.debugger import saved
from rlplay.debugger.run import Run
from rlplay.debugger.session import Session, finish
from rlplay.engine.state import same
from rlplay.scenes.foreign import sighting_of
from rlplay.study.foreign_findings import foreign_findings, repeatability_findings
from rlplay.worlds.foreign import host, tape
from rlplay.worlds.foreign.faults import Fault
from tests.foreign.helpers import live, new_run


def straight(run, steps):
    fresh = Run(run.recipe, "interpreted")
    fresh.interventions = run.interventions
    fresh.advance(steps)
    return fresh


def reopened(run, folder):
    saved.save(folder / "a.rlplay", run)
    return saved.load(folder / "a.rlplay", "interpreted", [run.recipe.source.name])


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "mc", "dqn"])
def test_the_past_comes_from_the_tape(algorithm):
    session = Session(new_run("Unseeded", algorithm))
    finish(session.goto(60))
    then = session.run.snapshot()
    finish(session.goto(150))
    finish(session.goto(60))
    assert same(session.run.snapshot(), then)
    finish(session.goto(160))
    assert live(session.run).steps == 160


@pytest.mark.parametrize("short_past", [0, 1000])
@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_a_branch_is_the_run_that_its_interventions_make(algorithm, short_past, monkeypatch):
    monkeypatch.setattr(host, "SHORT_PAST", short_past)
    session = Session(new_run("Walk", algorithm))
    finish(session.goto(300))
    finish(session.goto(100))
    finish(session.drive(0))
    finish(session.tune({"epsilon": "1"}))
    finish(session.goto(200))
    assert same(session.run.snapshot(), straight(session.run, 200).snapshot())
    assert not session.notices


def test_a_branch_that_cannot_be_reached_goes_on_from_a_new_episode():
    session = Session(new_run("Unseeded", "mc"))
    finish(session.goto(20))
    finish(session.goto(2))
    taken = session.history.steps(2, 3)[0]["action"]
    finish(session.drive(int(taken + 1) % 3))
    assert session.moment().record["time"] == 1
    assert "goes on from a new episode" in session.notices[0]
    finish(session.goto(80))
    then = session.run.snapshot()
    finish(session.goto(0))
    finish(session.goto(80))
    assert same(session.run.snapshot(), then)
    assert len(session.notices) == 1


def test_history_reaches_back_as_far_as_the_tape(monkeypatch, tmp_path):
    monkeypatch.setattr(tape, "BUDGET_BYTES", 2000 * tape.HEAD.size)
    session = Session(new_run("Walk"))
    finish(session.goto(4000))
    assert len(session.run.tether.host.tape.data) <= tape.BUDGET_BYTES
    run = reopened(session.run, tmp_path).run
    run.advance(4050)
    assert same(run.snapshot(), straight(run, 4050).snapshot())
    finish(session.goto(0))
    assert 2000 < session.run.step == session.timeline.begins < 4000
    assert same(session.run.snapshot(), straight(run, session.run.step).snapshot())


@pytest.mark.parametrize(
    ("name", "algorithm", "arguments"),
    [
        ("Walk", "sarsa", {}),
        ("Picky", "mc", {}),
        ("Picky", "q-learning", {"real": True}),
        ("Picky", "dqn", {"real": True}),
    ],
)
def test_a_saved_run_goes_on_as_if_never_stopped_and_has_its_past(name, algorithm, arguments, tmp_path):
    run = new_run(name, algorithm, arguments)
    run.advance(70)
    opened = reopened(run, tmp_path)
    session = Session(opened.run, opened.past_replays)
    finish(session.goto(120))
    finish(session.goto(5))
    assert (session.run.step, session.notices) == (5, [])
    finish(session.goto(120))
    run.advance(120)
    assert same(session.run.snapshot(), run.snapshot())


def test_trying_the_greedy_policy_leaves_the_run_alone():
    run = new_run("Picky", arguments={"real": True})
    run.advance(10)
    run.greedy().advance(100)
    run.advance(50)
    assert same(run.snapshot(), straight(run, 50).snapshot())


def test_the_picture_is_of_the_step_on_view():
    session = Session(new_run("Walk"))
    for step in (0, 90, 89, 12, 40):
        finish(session.goto(step))
        moment = session.moment()
        sighting = sighting_of(moment, 60)
        assert sighting.picture.index("\x1b") == moment.position == sighting.info["place"] + 3


@pytest.mark.parametrize(
    ("how", "code", "words"),
    [
        ("raise", "environment-error", "KeyError: 'fuel'"),
        ("nan", "not-finite", "reward = nan"),
        ("outside", "outside-space", "observation is 9, outside its space"),
    ],
)
def test_a_failure_pauses_the_run_and_teaches_nothing(how, code, words, tmp_path):
    session = Session(new_run("Walk", arguments={"fail_at": 40, "how": how}))
    for _ in range(2):
        with pytest.raises(Fault, match=words):
            finish(session.play())
    run, healthy = session.run, new_run("Walk")
    healthy.advance(39)
    assert (run.step, session.settled) == (39, True)
    assert run.action_values().tolist() == healthy.action_values().tolist()
    (finding,) = foreign_findings(run)
    assert (finding.code, finding.severity, finding.step) == (code, "error", 39)
    assert "loop.py" not in finding.message
    assert "instance.py" not in finding.message
    opened = reopened(run, tmp_path)
    for past in (session, Session(opened.run, opened.past_replays)):
        finish(past.goto(7))
        assert (past.run.step, past.notices) == (7, [])


def test_a_failing_reset_keeps_the_episode_before_it():
    session = Session(new_run("Walk", arguments={"fail_at": 1, "how": "reset"}))
    with pytest.raises(Fault, match="the simulator is gone"):
        finish(session.play())
    last = session.run.step
    finish(session.goto(0))
    finish(session.goto(last))
    assert session.moment().record["terminated"]


def test_a_number_that_is_not_finite_is_named_by_its_field():
    with pytest.raises(Fault, match=r"Step 4 .* arm\.angle\[1\] = ∞"):
        new_run("Spaced", "dqn", {"sees": "dict", "spoil": "inf"}).advance(9)


def test_a_box_observation_outside_its_space_is_reported_and_the_run_goes_on():
    run = new_run("Counter", arguments={"length": 15})
    run.advance(30)
    assert [(f.code, f.severity, f.step) for f in foreign_findings(run)] == [("outside-space", "warning", 11)]


def test_only_an_unseeded_environment_is_called_unrepeatable():
    assert not repeatability_findings(new_run("Walk").recipe.source, 0)
    (finding,) = repeatability_findings(new_run("Unseeded").recipe.source, 0)
    assert "different rewards from step 1" in finding.message
