import pytest

from tests.levels.helpers import outcomes, refusal, start_value, world_of

COMMUTE = """start = "home"
terminal = ["work"]
transitions = [
  { from = "home", action = "walk", to = "park", reward = -2 },
  { from = "home", action = "bus", to = "work", p = 0.7, reward = -1 },
  { from = "home", action = "bus", to = "home", p = 0.3, reward = -3, reward_sd = 1 },
  { from = "park", action = "walk", to = "work", reward = -2 },
]
"""


def graph(text):
    return world_of(text, "g.toml")


def test_a_decision_process():
    world = graph(COMMUTE)
    assert (world.kind, world.gamma, world.names) == ("graph", 1, ("home", "park", "work"))
    assert world.legal.tolist() == [[True, True], [True, False], [False, False]]
    assert outcomes(world, "home", "bus") == {("work", -1, True): 0.7, ("home", -3, False): 0.3}
    assert world.model.reward_sd.tolist() == [0, 0, 1, 0]
    # By bus, v = -0.7 + 0.3 (-3 + v); walking costs 4.
    assert start_value(world) == pytest.approx(-1.6 / 0.7)


@pytest.mark.parametrize("start", ["{ home = 0.5, park = 0.5 }", '["home", "park"]'])
def test_several_starts(start):
    assert graph(COMMUTE.replace('"home"', start, 1)).model.start.tolist() == [0.5, 0.5, 0]


def test_a_reward_process_with_numbered_states_and_fractions():
    rows = ", ".join(f'{{ from = 0, to = {to}, p = "1/3", reward = {to} }}' for to in (1, 2, 6))
    world = graph(f"start = 0\ntransitions = [{rows}]")
    assert (world.actions, world.names) == (("next",), ("0", "1", "2", "6"))
    assert start_value(world) == pytest.approx(3)


def test_an_ending_may_be_written_as_a_loop_that_pays_nothing():
    assert graph(COMMUTE.replace("\n]", '\n{ from = "work", to = "work" }]')).terminal[2]


def test_actions_with_the_same_initial_get_different_symbols():
    assert graph(COMMUTE.replace("bus", "wait")).action_symbols == ("w", "a")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("p = 0.7", "p = 0.6", "5:3: the probabilities of 'bus' in 'home' sum to 0.9."),
        ("p = 0.7", "p = 70", "5:49: p cannot be 70."),
        ("reward = -1", "reward = nan", "5:58: reward cannot be nan. Write a finite number"),
        ("reward_sd", "rewardsd", "6:71: unknown key 'rewardsd'. Did you mean 'reward_sd'?"),
        (
            'to = "park"',
            'to = "prak"',
            "4:37: 'prak' has no transitions and is not in terminal. Did you mean 'park'?",
        ),
        ('to = "park", ', "", "4:3: this row has no 'to'."),
        ('action = "walk", ', "", "4:3: this row has no action"),
        ('start = "home"', "", "1:1: there is no start."),
        ('"home"', '"Home"', "1:1: no transition has the state 'Home'. Did you mean 'home'?"),
        ('"home"', '"work"', "1:1: the start 'work' is terminal."),
        ('"home"', "{ home = 0.5 }", "1:1: the probabilities of the start sum to 0.5."),
        ('["work"]', '["work", "park"]', "7:3: 'park' is terminal"),
        ("start", 'map = "SG"\nstart', "1:1: a level has a map or transitions"),
    ],
)
def test_faults(old, new, message):
    (line,) = refusal(COMMUTE.replace(old, new, 1), "g.toml")
    assert line.startswith(f"g.toml:{message}")


def test_rows_written_as_tables_are_placed_too():
    text = (
        'start = "a"\n[[transitions]]\nfrom = "a"\nto = "b"\n[[transitions]]\nfrom = "b"\nto = "c"\n  p = 2'
    )
    assert refusal(text, "g.toml")[0].startswith("g.toml:8:3: p cannot be 2.")
