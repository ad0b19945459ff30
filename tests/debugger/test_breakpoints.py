import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlplay.catalog import find
from rlplay.debugger import session as sessions
from rlplay.debugger.breakpoints import READY_MADE, Breakpoint, variables
from rlplay.debugger.session import Session, finish
from rlplay.engine.state import same
from rlplay.errors import UserError
from rlplay.events import STEP
from rlplay.study.training import Training
from tests.debugger.helpers import full_record, level, new_run, straight

STEPS = 300
BOOK = find("book").open()


def book_run():
    return new_run("book", max_steps=25, epsilon=0.5, alpha=0.5)


@pytest.fixture(scope="module")
def facts():
    """Each step's variables, worked out from its bare transition and from the table before and after it."""
    run, rows = book_run(), []
    episode, earned, rewarded = 1, 0.0, False
    for step in full_record(run, STEPS)[0]:
        before = run.action_values()
        run.advance(run.step + 1)
        after = run.action_values()
        row = {name: step[name].item() for name in ("state", "action", "next_state", "reward", "slipped")}
        row |= {name: step[name].item() for name in ("terminated", "truncated")}
        state, earned = row["state"], earned + row["reward"]
        target = row["reward"] + (0 if row["terminated"] else 0.9 * before[row["next_state"]].max())
        row |= {
            "step": run.step,
            "episode": episode,
            "episode_return": earned,
            "explored": bool(step["draw"] < 0.5),
        }
        row["td_error"] = target - before[state, row["action"]]
        row["row"], row["col"] = map(int, BOOK.label(state).split(","))
        row["next_row"], row["next_col"] = map(int, BOOK.label(row["next_state"]).split(","))
        row["first_reward"], rewarded = row["reward"] != 0 and not rewarded, rewarded or row["reward"] != 0
        row["greedy_changed"] = (
            (before[state] == before[state].max()) != (after[state] == after[state].max())
        ).any()
        row["target_copied"] = row["not_finite"] = False
        rows.append(row)
        if row["terminated"] or row["truncated"]:
            episode, earned = episode + 1, 0.0
    return rows


def true_at(text, facts):
    # Python itself is the reference for what an expression means.
    return [row["step"] for row in facts if eval(text, {}, row)]


EXPRESSIONS = [
    "step == 1", "step % 50 == 0", "episode == 3", "state == 4 and action == 1", "next_state == state",
    "reward < 0", "terminated", "truncated", "explored and not slipped", "abs(td_error) > 0.1",
    "episode_return > 0", "row == 0 and col == 2", "next_row < row or next_col > 2", "first_reward",
    "greedy_changed", "100 < step <= 103", "explored + slipped == 2",
    "action in (1, 3) and row not in [0, 2]",
    "min(row, col, 1) == max(action, 1)", "step // 7 == 3 ** 2", "-reward / 2 >= 0.5", "(reward or 5) == -1",
    "(row if explored else col) == 3", "terminated is True",
]  # fmt: skip


def test_the_expressions_cover_every_variable(facts):
    assert set(variables(BOOK)) == set(facts[0])
    unused = {name for name in facts[0] if not any(name in text for text in EXPRESSIONS)}
    assert unused == {"target_copied", "not_finite"}  # tested below, on a network


def test_expressions_mean_what_they_do_in_python(facts):
    steps, _ = full_record(book_run(), STEPS)
    for text in EXPRESSIONS:
        assert steps["step"][Breakpoint(text, BOOK).hits(steps)].tolist() == true_at(text, facts) != [], text


@pytest.mark.parametrize("text", ["reward < 0", "greedy_changed", "first_reward", "100 < step <= 103"])
def test_continuing_visits_every_hit_both_ways(text, facts, monkeypatch):
    monkeypatch.setattr(sessions, "BLOCK", 32)
    session, expected = Session(book_run()), true_at(text, facts)[:5]
    session.breakpoints = [Breakpoint("step < 0", BOOK), Breakpoint(text, BOOK)]
    for step in expected:
        finish(session.play(STEPS))
        assert (session.run.step, session.hit, session.future) == (step, text, 0)
    assert same(session.run.snapshot(), straight(session.run, expected[-1]).snapshot())
    finish(session.goto(expected[-1] + 1))
    for step in reversed(expected):
        finish(session.previous_hit())
        assert (session.run.step, session.hit) == (step, text)
    finish(session.previous_hit())
    assert (session.run.step, session.hit) == (expected[0], None)


@pytest.mark.parametrize("text", ["step == 1", "truncated", "greedy_changed", "episode == 9"])
def test_headless_training_stops_on_the_first_true_step(text, facts):
    run = book_run()
    training = Training(run, STEPS, breakpoints=[Breakpoint(text, BOOK)])
    finish(training.slices())
    assert (run.step, training.stopped_by) == (true_at(text, facts)[0], text)
    assert same(run.snapshot(), straight(run, run.step).snapshot())


def test_a_step_begun_beat_by_beat_can_be_the_hit():
    session = Session(book_run())
    session.breakpoints = [Breakpoint("step == 5", BOOK)]
    finish(session.goto_beat(5, 0))
    assert session.hit is None
    finish(session.play(20))
    assert (session.run.step, session.beat, session.hit) == (5, None, "step == 5")
    finish(session.play(20))
    assert (session.run.step, session.hit) == (20, None)


def test_ready_made_ones_for_a_network():
    session = Session(new_run("corridor", "dqn", target_every=10))
    session.breakpoints = [Breakpoint(text, session.run.world) for text in ("target_copied", "not_finite")]
    assert {point.text for point in session.breakpoints} < set(READY_MADE)
    for step in (10, 20):
        finish(session.play(100))
        assert (session.run.step, session.hit) == (step, "target_copied")
    run = session.run
    run.agent.q.net.parameters[...] = np.nan
    training = Training(run, 100, breakpoints=session.breakpoints)
    finish(training.slices())
    assert (run.step, training.stopped_by) == (22, "not_finite")  # the next gradient step


def matching(text, world, field):
    steps = np.zeros(len(world.actions) if field == "action" else world.n_states, STEP)
    steps[field] = np.arange(len(steps))
    name = world.actions.__getitem__ if field == "action" else world.label
    return [name(index) for index in np.flatnonzero(Breakpoint(text, world).hits(steps))]


def test_states_and_actions_go_by_their_labels():
    assert matching("state == '1,2'", BOOK, "state") == matching("(1, 2) == state", BOOK, "state") == ["1,2"]
    assert matching("next_state in [(0, 0), '2,3']", BOOK, "next_state") == ["0,0", "2,3"]
    assert matching("action in ('left', 'up')", BOOK, "action") == ["up", "left"]
    lake = find("FrozenLake-v1").open()
    assert matching("state == 14 or state == '3'", lake, "state") == ["3", "14"]
    assert matching("action == 'down'", lake, "action") == ["1"]
    assert matching("state == (13, 2, 1)", find("Blackjack-v1").open(), "state") == ["13,2,1"]
    graph = level('start = "7"\ntransitions = [{from = "7", to = "0"}, {from = "0", to = "end"}]').open()
    assert matching("state == 0", graph, "state") == ["0"]
    assert matching("state == 'end'", graph, "state") == ["end"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Write a condition"),
        ("reward = 1", "Compare with =="),
        ("reward <=", "Write a condition"),
        ("rewrd > 1", "Did you mean 'reward'?"),
        ("action == 'lfet'", "Did you mean 'left'?"),
        ("state == '1,1'", "no state is called '1,1'"),
        ("reward == 'x'", "is not a number"),
        ("state == None", "is not a number"),
        ("__import__('os').getcwd()", "use only arithmetic"),
        ("print(1)", "use only arithmetic"),
        ("reward.__class__", "use only arithmetic"),
        ("reward[0]", "use only arithmetic"),
        ("[step for step in (1, 2)]", "use only arithmetic"),
        ("(lambda: 1)()", "use only arithmetic"),
        ("(step := 1)", "use only arithmetic"),
        ("1 << step", "use only arithmetic"),
        ("min(reward)", "use only arithmetic"),
        ("abs > 1", "abs is a function"),
        ("step in episode", "list of fixed values"),
        ("step in (1, 2) == step", "list of fixed values"),
        ("step > " + "9" * 400, "too large"),
        ("-" * 300 + "1", "operations deep"),
        ("(" * 240 + "1" + ")" * 240, "Write a condition"),
        ("1+" * 300 + "1", "up to 500 characters"),
        ("step\0", "Write a condition"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_expressions_are_refused_with_a_cure(text, message):
    with pytest.raises(UserError) as refusal:
        Breakpoint(text, BOOK)
    assert message in str(refusal.value)


def test_row_is_for_grids_and_huge_arithmetic_is_harmless():
    with pytest.raises(UserError, match="unknown name 'row'"):
        Breakpoint("row == 1", find("CartPole-v1").open())
    assert Breakpoint("9 ** 9 ** 9 ** 9 > 1 / reward - 1e308", BOOK).hits(np.ones(3, STEP)).all()


WORDS = (
    "step state action reward row abs min ( ) ( ) [ ] , , 1 0.5 'up' '0,0' == < in not and or - ** if else"
)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=12))
def test_whatever_is_typed_is_refused_or_works(text):
    try:
        point = Breakpoint(text, BOOK)
    except UserError as refusal:
        assert str(refusal).startswith("Breakpoint")
    else:
        assert point.hits(np.zeros(7, STEP)).shape == (7,)
