import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from rlplay import catalog
from rlplay.cli import main
from rlplay.debugger.evaluation import evaluate
from rlplay.debugger.recipe import Recipe, recipe
from rlplay.debugger.run import Run
from rlplay.debugger.session import Session, finish
from rlplay.engine.state import same
from rlplay.study.case import Case
from rlplay.study.diagnosis import diagnose
from rlplay.study.prospects import shortest_episode, steps_to_reward
from rlplay.worlds.world import Axis

FAR = "S" + " ." * 40 + " +1"
HUGE = 'start = "a"\ntransitions = [{ from = "a", to = "a", reward = 1 }]'


def level(text):
    return catalog.Source("level", text, "level.toml" if "=" in text else "level.txt")


def trained(source, steps, algorithm="q-learning", mode="interpreted", **settings):
    source = catalog.find(source) if isinstance(source, str) else source
    run = Run(Recipe(source, algorithm, {name: str(value) for name, value in settings.items()}), mode)
    run.advance(steps)
    return run


def findings(run):
    return {
        finding.code: finding for finding in diagnose(Case(run, evaluate(run.greedy()), replay_seconds=60))
    }


def alarms(run):
    return {code: finding for code, finding in findings(run).items() if finding.severity != "note"}


@pytest.mark.parametrize("env", [*catalog.bundled_levels(), *catalog.KNOWN])
def test_a_healthy_run_raises_no_alarm(env):
    run = Run(recipe(env), "compiled")
    for step in (0, 30, 1000, 10_000, run.algorithm.default_steps(run.world)):
        run.advance(step)
        assert alarms(run) == {}, step
    assert findings(run) == {}


def test_the_wait_for_a_reward():
    # One move in four reaches the payoff, and the others go nowhere.
    assert steps_to_reward(level("S +1").open().model, 1000) == pytest.approx(4)
    # Two moves right in a row come once in 16 episodes of 2 steps.
    assert steps_to_reward(level("S . +1").open().model, 2) == pytest.approx(32)
    assert steps_to_reward(level("S . +1").open().model, 1) == np.inf


def test_the_shortest_episode():
    assert shortest_episode(catalog.find("cliff").open().model) == 13
    assert shortest_episode(level("S # +1").open().model) == np.inf


def test_no_reward():
    found = alarms(trained(level(FAR), 2000, max_steps=50))
    assert list(found) == ["no-reward"]
    assert "2,000 steps (40 episodes)" in found["no-reward"].message


def test_no_reward_is_a_note_until_there_have_been_a_few_episodes():
    assert findings(trained(level(FAR.replace(" .", " . . . . .")), 1000))["no-reward"].severity == "note"


def test_exploration_that_ended_before_the_first_reward():
    run = trained(level(FAR), 499, max_steps=45, epsilon="1..0@500")
    assert "exploration-ended" not in findings(run)
    run.advance(2000)
    assert alarms(run)["exploration-ended"].step == 500


def test_a_time_limit_shorter_than_the_way():
    found = alarms(trained("cliff", 100, max_steps=12))["never-ends"]
    assert found.step == 12 and "13 steps from the start" in found.message


def test_episodes_that_never_end_are_a_note_at_first_and_then_a_warning():
    run = trained("MountainCar-v0", 10_000, mode="compiled", epsilon=1, alpha=0)
    assert findings(run)["never-ends"].severity == "note"
    run.advance(run.algorithm.default_steps(run.world))
    assert list(alarms(run)) == ["never-ends"]


@pytest.mark.parametrize(
    ("source", "max_steps"),
    [
        ("CartPole-v1", 5),  # lasting is success
        ("gridworld", 20),  # there is no ending
        (level("S . . . . . . . . . . -1"), 5),  # the only ending is to be avoided
        (level("S +1"), 1),  # episodes truly end on the last step allowed
    ],
)
def test_reaching_the_time_limit_can_be_right(source, max_steps):
    assert not {"never-ends", "greedy-loop"} & set(findings(trained(source, 2000, max_steps=max_steps)))


def test_a_greedy_loop_is_named():
    run = trained(level("S . . G"), 100_000, mode="compiled", max_steps=50)
    right, left = run.world.actions.index("right"), run.world.actions.index("left")
    run.agent.q.values[1, right] = run.agent.q.values[2, left] = 9
    found = alarms(run)
    assert list(found) == ["greedy-loop"]
    assert "(0,1) right, (0,2) left, and back at (0,1)" in found["greedy-loop"].message


def test_the_step_at_which_values_left_the_bound():
    # With α = 1 and γ = 1 the value after n steps is n. Ten steps pay 10, and 31 is past three times that.
    run = trained(level(HUGE), 500, alpha=1, max_steps=10)
    found = alarms(run)["values-diverge"]
    assert found.step == 31 and "is 500" in found.message and "allow only ±10." in found.message


def test_optimism_is_not_divergence():
    assert "values-diverge" not in findings(trained("book", 2000, q0=1000))


def test_a_network_that_diverges():
    run = trained("book", 300, "dqn", lr=1, target_every=1, train_every=1)
    assert 64 <= alarms(run)["values-diverge"].step <= 300


def overflowing():
    """Its network sees positions of about 1e36, so that the first loss overflows."""
    world = catalog.find("CartPole-v1").open()
    world.axes = (Axis("position", -1e-38, 1e-38), *world.axes[1:])
    return Run(recipe("CartPole-v1", "dqn", {"warmup": 101, "hidden": 8}), "interpreted", world)


@pytest.mark.parametrize("with_checkpoints", [False, True])
def test_the_first_step_that_was_not_finite(with_checkpoints):
    one_by_one = overflowing()
    while np.isfinite(one_by_one.agent.q.net.parameters).all() and np.isfinite(one_by_one.agent.loss).all():
        one_by_one.advance(one_by_one.step + 1)
        assert one_by_one.step < 700
    session = Session(overflowing())
    finish(session.goto(700))
    before = session.run.snapshot()
    case = Case(session.run, None, session.timeline.checkpoints if with_checkpoints else (), 60)
    found = diagnose(case)[0]
    assert (found.code, found.severity, found.step) == ("not-finite", "error", one_by_one.step)
    assert same(before, session.run.snapshot())


def test_a_search_that_runs_out_of_time_names_no_step():
    run = overflowing()
    run.advance(400)
    found = diagnose(Case(run, replay_seconds=0))[0]
    assert (found.code, found.step) == ("not-finite", None)


@pytest.mark.parametrize(("bound", "uneven"), [(2.4, False), (2400, True)])
def test_inputs_are_judged_as_the_network_sees_them(bound, uneven):
    world = catalog.find("CartPole-v1").open()
    world.axes = (Axis("position", -bound, bound), *world.axes[1:])
    run = Run(recipe("CartPole-v1", "dqn"), "interpreted", world)
    run.advance(900)
    found = diagnose(Case(run))
    assert [finding.code for finding in found] == ["input-scales"] * uneven
    assert all("but position from" in finding.message for finding in found)


def test_run_gives_the_step_in_text_and_json():
    command = ["run", "cliff", "--steps", "100", "-s", "max_steps=12"]
    (found,) = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)["findings"]
    assert (found["code"], found["severity"], found["step"]) == ("never-ends", "warning", 12)
    page = CliRunner().invoke(main, command).stdout
    assert f"warning (never-ends): {found['message']}" in page and "--goto 12" in page


@pytest.mark.parametrize(
    ("rules", "code", "episodes"),
    [
        (f'max_steps = 50\nmap = "{FAR}"', "no-reward", 200),
        ('max_steps = 20\nmap = "S' + "." * 30 + 'G"', "never-ends", 500),
    ],
)
def test_check_plays_whole_episodes(tmp_path, rules, code, episodes):
    path = Path(tmp_path, "level.toml")
    path.write_text(rules)
    report = json.loads(CliRunner().invoke(main, ["check", str(path), "--json"]).stdout)
    assert [found["code"] for found in report["findings"] if found["severity"] == "warning"] == [code]
    assert report["random_play"]["episodes"] == report["random_play"]["cut_off"] == episodes


@pytest.mark.parametrize("env", catalog.KNOWN)
def test_check_raises_no_alarm_about_a_built_in_task(env):
    report = json.loads(CliRunner().invoke(main, ["check", env, "--json"]).stdout)
    assert [found for found in report["findings"] if found["severity"] != "note"] == []


def test_check_finds_faults_in_a_world_too_costly_to_solve(tmp_path):
    rows = ["S" + "." * 199, *["." * 200] * 148, "#" * 200, "G" + "." * 199]
    path = Path(tmp_path, "level.toml")
    path.write_text('slip = 0.2\nmap = """\n' + "\n".join(rows) + '\n"""')
    result = CliRunner().invoke(main, ["check", str(path)])
    assert result.exit_code == 1
    assert "error (unreachable-goal)" in result.stdout and "slow to find" in result.stdout
