import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rlplay
from rlplay.catalog import bundled_levels
from rlplay.debugger.recipe import recipe
from rlplay.debugger.run import Run
from rlplay.errors import UserError

UP, RIGHT, DOWN, LEFT = range(4)
CLOSING = 'map = "S . . G"\n[[change]]\nstep = 2\nmap = "S . H G"\n'


def make(level, **options):
    rlplay.register()
    return gymnasium.make("rlplay:Level-v0", level=level, **options)


def written(folder, text, name="level.toml"):
    (folder / name).write_text(text)
    return folder / name


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", bundled_levels())
def test_every_bundled_level_passes_gymnasiums_checks(name):
    check_env(make(name).unwrapped)


def test_a_lake_has_the_same_table_as_gymnasiums(tmp_path):
    def totals(transitions):
        merged = {}
        for chance, *outcome in transitions:
            merged[tuple(outcome)] = merged.get(tuple(outcome), 0) + chance
        return merged

    ours = make(written(tmp_path, "SFFF\nFHFH\nFFFH\nHFFG", "lake.txt")).unwrapped.P
    theirs = gymnasium.make("FrozenLake-v1").unwrapped.P
    assert ours.keys() == theirs.keys()
    for state in theirs:
        for their_action, action in enumerate((LEFT, DOWN, RIGHT, UP)):
            assert totals(ours[state][action]) == pytest.approx(totals(theirs[state][their_action]))


def test_value_iteration_on_the_table_is_not_misled_by_illegal_actions(tmp_path):
    # Two moves at -1, then the exit's -5. Were `exit` a free wait elsewhere, the value would be 0.
    table = make(
        written(tmp_path, 'payoff = "exit"\ngamma = 1\nstep_reward = -1\nmap = "S . -5"')
    ).unwrapped.P
    v = dict.fromkeys(table, 0.0)
    for _ in range(20):
        v = {
            state: max(sum(p * (r + v[to] * (not done)) for p, to, r, done in row) for row in rows.values())
            for state, rows in table.items()
        }
    assert v[0] == -7


def test_an_illegal_action_is_taken_as_the_first_legal_one(tmp_path):
    env = make(written(tmp_path, 'payoff = "exit"\nmap = "S,+3"'))
    _, info = env.reset(seed=0)
    assert info["action_mask"].tolist() == [1, 1, 1, 1, 0]
    *_, info = env.step(RIGHT)
    assert (info["action_mask"].tolist(), info["illegal_action"]) == ([0, 0, 0, 0, 1], False)
    assert env.action_space.sample(info["action_mask"]) == 4
    _, reward, terminated, _, info = env.step(LEFT)
    assert (reward, terminated, info["illegal_action"]) == (3, True, True)


@pytest.mark.parametrize("action", [4, -1, 0.5, "up"])
def test_an_action_outside_the_space_is_refused(action):
    env = make("cliff").unwrapped
    env.reset()
    with pytest.raises(gymnasium.error.InvalidAction, match="0 to 3"):
        env.step(action)


@pytest.mark.parametrize("name", ["book", "max-bias", "blocking-maze"])
def test_a_seed_gives_the_same_world_as_a_run_with_that_seed(name):
    run = Run(recipe(name, seed=7), "interpreted")
    record = run.recorder(1500)
    run.advance(1500, record=record)
    env = make(name)
    state, _ = env.reset(seed=7)
    for step in record.steps:
        assert state == step["state"]
        state, *result, _ = env.step(step["action"])
        assert result == [step["reward"], step["terminated"], step["truncated"]]
        if any(result[1:]):
            state, _ = env.reset()


def test_the_time_limit_truncates_each_episode(tmp_path):
    env = make(written(tmp_path, 'max_steps = 2\nmap = "S . G"'))
    for action, last in ((LEFT, (False, True)), (RIGHT, (True, False)), (LEFT, (False, True))):
        env.reset()
        assert [env.step(action)[2:4] for _ in range(2)] == [(False, False), last]


def test_a_timed_change_lasts_across_episodes_until_the_next_seed(tmp_path):
    env = make(written(tmp_path, CLOSING))
    env.reset(seed=0)
    assert env.unwrapped.P[1][RIGHT] == [(1, 2, -1, False)]
    # The second step ends on the cell that turns into a hole, so the agent starts again.
    assert [env.step(RIGHT)[0] for _ in range(3)] == [1, 0, 1]
    env.reset()
    assert env.unwrapped.P[1][RIGHT] == [(1, 2, -100, True)]
    env.reset(seed=0)
    assert env.unwrapped.P[1][RIGHT] == [(1, 2, -1, False)]


def test_ansi_shows_the_map_with_the_users_tiles(tmp_path):
    env = make(written(tmp_path, "S.w\n..G", "map.txt"), tiles={"w": "wall"}, render_mode="ansi")
    env.reset()
    env.step(RIGHT)
    assert env.render() == "S @ #\n. . G\n(→ right, reward -1)\n"


def test_ansi_lists_a_graph_states_outcomes():
    env = make("bandit", render_mode="ansi")
    env.reset()
    assert env.render().splitlines()[:2] == ["@ casino", "  safe → paid  r +1"]


def test_the_agent_moves_in_rgb_array(tmp_path):
    def agents_column(picture):
        above_the_footer = picture[: -len(picture) // 5]
        return np.argwhere((above_the_footer == (0xFF, 0xE0, 0x66)).all(axis=2))[:, 1].mean()

    env = make(written(tmp_path, 'map = "S . G"'), render_mode="rgb_array")
    env.reset()
    first = env.render()
    env.step(RIGHT)
    assert agents_column(first) < first.shape[1] / 3
    assert agents_column(env.render()) == pytest.approx(first.shape[1] / 2, abs=2)


@pytest.mark.parametrize(
    ("level", "message"),
    [(None, "no level given"), ("clif", "Did you mean 'cliff'"), ("CartPole-v1", "not a level")],
)
def test_a_bad_level_is_explained(level, message):
    with pytest.raises(UserError, match=message):
        make(level)


def test_gymnasium_alone_finds_the_levels():
    assert (
        python("import gymnasium; print(gymnasium.make('rlplay:Level-v0', level='cliff').action_space.n)")
        == "4\n"
    )


def test_importing_rlplay_is_light_and_registering_can_come_later():
    code = """
import sys, rlplay
print({'gymnasium', 'numpy'} & set(sys.modules))
rlplay.register()
import gymnasium
print(gymnasium.make('rlplay:Level-v0', level='cliff').action_space.n)
"""
    assert python(code) == "set()\n4\n"
