"""The mistakes that people commonly make between an environment and a learner."""

from collections import Counter

import numpy as np
import pytest

from rlplay.debugger.moment import updates_in
from rlplay.debugger.recipe import Interventions
from rlplay.engine.state import same
from tests.foreign.helpers import live, new_run, recorded


def first_target(last_step, next_values):
    run = new_run("Script", arguments={"steps": [last_step]}, gamma=0.9)
    run.agent.q.values[1] = next_values
    return updates_in(recorded(run, 1).events)[0]["target"]


@pytest.mark.parametrize(
    ("terminated", "truncated", "target"), [(False, True, 1 + 0.9 * 5), (True, False, 1), (True, True, 1)]
)
def test_the_environments_own_time_limit_bootstraps_and_an_ending_does_not(terminated, truncated, target):
    assert first_target((1, 1.0, terminated, truncated, None), [5, 2, 0]) == target


def test_a_masked_action_is_left_out_of_the_target():
    assert first_target((1, 0.0, False, True, [0, 1, 1]), [9, 1, 2]) == pytest.approx(1.8)


def test_a_masked_action_is_left_out_of_a_networks_target():
    arguments = {"steps": [(1, 0.0, False, True, [0, 1, 1])]}
    run = new_run("Script", "dqn", arguments, gamma=0.9, warmup=0, train_every=1)
    run.agent.frozen.net.parameters[...] = 0
    run.agent.frozen.net.last(1).bias[0] = [9, 1, 2]
    assert updates_in(recorded(run, 1).events)["target"] == pytest.approx([1.8] * 4)


def test_ties_are_broken_evenly():
    run = new_run("Script", arguments={"steps": [(1, 0.0, True, False, None)]}, epsilon=0, alpha=0)
    run.agent.q.values[0] = [1, 0, 1]
    counts = Counter(recorded(run, 2000).steps["action"].tolist())
    # The standard deviation of either count is √500, about 22.
    assert counts[1] == 0
    assert abs(counts[0] - 1000) < 90


def test_first_visit_takes_the_return_from_the_first_visit():
    steps = [(0, 1, False, False, None), (0, 2, False, False, None), (1, 4, True, False, None)]
    run = new_run("Script", "mc", {"steps": steps}, gamma=1, alpha="1/n")
    run.interventions = Interventions(drives={1: 0, 2: 1, 3: 0})
    run.advance(3)
    assert run.action_values()[0].tolist() == [7, 6, 0]


def test_discrete_spaces_keep_their_start():
    run = new_run("Walk", epsilon=1)
    run.advance(300)
    assert live(run).received == {-1, 0, 1}
    assert run.world.actions == ("-1", "0", "1")
    assert run.world.label(run.state) == str(live(run).x)


def test_an_array_edited_in_place_is_stored_as_it_was():
    run = new_run("Counter", "dqn")
    run.advance(3)
    assert run.agent.buffer.observations[:3, :, 0].tolist() == [[0, 1], [1, 2], [2, 3]]


@pytest.mark.parametrize("real", [False, True])
@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "mc", "dqn"])
def test_a_forbidden_action_is_never_taken(algorithm, real):
    run = new_run("Picky", algorithm, {"real": real}, epsilon=0.5)
    run.advance(150)
    trial = run.greedy()
    trial.advance(150)
    assert (run.step, trial.step) == (150, 150)
    assert np.isfinite(run.action_values()[run.world.legal]).all()


def test_one_seed_gives_one_run_with_varied_starts():
    first, again, other = (recorded(new_run("Walk", seed=seed, max_steps=3), 400).steps for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()
    assert len(set(first["state"][first["time"] == 1])) == 5


def test_the_setting_can_raise_the_registered_time_limit():
    assert new_run("Walk-v1").settings["max_steps"] == 30
    run = new_run("Walk-v1", max_steps=40)
    run.interventions = Interventions(drives=dict.fromkeys(range(1, 41), 0))
    assert recorded(run, 40).steps["truncated"].tolist() == [False] * 39 + [True]


def test_compiled_gives_the_same_run_up_to_the_same_failure():
    runs = [new_run("Walk-v1", arguments={"fail_at": 700}, mode=mode) for mode in ("interpreted", "compiled")]
    for run in runs:
        run.advance(1000, seconds=60)
    assert runs[1].fast.compiled
    assert runs[1].step == 699
    assert same(*(run.snapshot() for run in runs))
