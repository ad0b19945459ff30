import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from rlplay.worlds.gym.known import make_known
from rlplay.worlds.model import Model
from rlplay.worlds.reachability import can_finish, reachable
from rlplay.worlds.solver import solve

INF, NAN, END = np.inf, np.nan, None


def model_from(*states):
    """A state is a list of actions; an action is a list of (probability, next state or END, reward)."""
    n_actions = max(map(len, states))
    rows = [
        (state * n_actions + action, chance, state if target is END else target, reward, target is END)
        for state, actions in enumerate(states)
        for action, outcomes in enumerate(actions)
        for chance, target, reward in outcomes
    ]
    pair, chance, target, reward, ends = map(np.array, zip(*rows, strict=True))
    start = np.eye(1, len(states))[0]
    return Model(len(states), n_actions, pair, chance * 1.0, target, reward * 1.0, ends, ends & False, start)


def go(target, reward=0):
    return [(1, target, reward)]


def random_model(rng, n_states, n_actions, rewards, max_outcomes=3):
    def action():
        shares = rng.integers(1, 4, rng.integers(1, max_outcomes + 1))
        return [
            (share, END if rng.random() < 0.12 else rng.integers(n_states), rng.choice(rewards))
            for share in shares / shares.sum()
        ]

    return model_from(*[[action() for _ in range(rng.integers(1, n_actions + 1))] for _ in range(n_states)])


def matrices(model):
    """Chances[state, action, next] of going on, and expected rewards[state, action]."""
    onward = np.zeros((model.n_states * model.n_actions, model.n_states))
    rewards = np.zeros(len(onward))
    np.add.at(onward, (model.pair, model.next_state), model.probability * ~model.terminated)
    np.add.at(rewards, model.pair, model.probability * model.reward)
    return onward.reshape(model.n_states, model.n_actions, -1), rewards.reshape(model.n_states, -1)


def value_iteration(model, gamma, sweeps, policy=None):
    onward, rewards = matrices(model)
    v = np.zeros(model.n_states)
    for _ in range(sweeps):
        q = rewards + gamma * (onward @ v)
        v = np.where(model.available, q, -INF).max(axis=1) if policy is None else (policy * q).sum(axis=1)
    return v, np.where(model.available, rewards + gamma * (onward @ v), -INF)


def undiscounted_chain(onward, rewards):
    """Each state's total reward in a small chain, from a high power of its matrix."""
    n = len(rewards)
    reaches = np.linalg.matrix_power(np.eye(n) + onward, n) > 0
    leaks = reaches @ (onward.sum(axis=1) < 1 - 1e-9)
    recurrent = ~leaks & np.all(~reaches | reaches.T, axis=1)
    gain = np.linalg.matrix_power((np.eye(n) + onward) / 2, 2**14) @ rewards
    rises, falls = reaches @ (recurrent & (gain > 1e-9)), reaches @ (recurrent & (gain < -1e-9))
    swings = reaches @ (recurrent & (abs(gain) <= 1e-9) & (abs(rewards) > 1e-9))
    total = np.linalg.solve(np.eye(n) - onward * ~recurrent[:, None], rewards * ~recurrent)
    return np.select([swings | (rises & falls), rises, falls], [NAN, INF, -INF], total)


def best_of_every_policy(model):
    onward, rewards = matrices(model)
    states = np.arange(model.n_states)
    values = np.array(
        [
            undiscounted_chain(onward[states, choice], rewards[states, choice])
            for choice in product(*map(np.flatnonzero, model.available))
        ]
    )
    best = np.fmax.reduce(values)
    return np.where((best == -INF) & np.isnan(values).any(axis=0), NAN, best)


@pytest.mark.parametrize("gamma", [0, 0.5, 0.95])
@pytest.mark.parametrize("max_outcomes", [1, 3])
def test_discounted_values_match_value_iteration(gamma, max_outcomes):
    rng = np.random.default_rng(0)
    for n_states in [1, 2, 5, 9, 30] * 3:
        model = random_model(rng, n_states, 4, [-2, -1, 0, 0, 0.5, 3], max_outcomes)
        v, q = value_iteration(model, gamma, 700)
        solution = solve(model, gamma)
        np.testing.assert_allclose(solution.v, v, rtol=0, atol=1e-10)
        np.testing.assert_allclose(solution.q, q, rtol=0, atol=1e-10)
        np.testing.assert_array_equal(solution.best, q > v[:, None] - 1e-9)


@pytest.mark.parametrize("max_outcomes", [1, 3])
def test_a_model_too_large_for_dense_algebra_matches_value_iteration(max_outcomes):
    model = random_model(np.random.default_rng(0), 600, 3, [-2, -1, 0, 3], max_outcomes)
    np.testing.assert_allclose(solve(model, 0.8).v, value_iteration(model, 0.8, 140)[0], rtol=0, atol=1e-10)


@pytest.mark.parametrize("sweeps", [None, 0, 1, 4])
def test_a_given_policy_and_a_number_of_sweeps_match_value_iteration(sweeps):
    rng = np.random.default_rng(0)
    model = random_model(rng, 12, 3, [-1, 0, 2])
    uniform = model.available / model.available.sum(axis=1, keepdims=True)
    skewed = rng.random(uniform.shape) * model.available
    skewed /= skewed.sum(axis=1, keepdims=True)
    for policy, probabilities in [("optimal", None), ("random", uniform), (skewed, skewed)]:
        v, q = value_iteration(model, 0.9, 400 if sweeps is None else sweeps, probabilities)
        solution = solve(model, 0.9, policy, sweeps)
        np.testing.assert_allclose(solution.v, v, rtol=0, atol=1e-10)
        np.testing.assert_allclose(solution.q, q, rtol=0, atol=1e-10)


@pytest.mark.parametrize("rewards", [[-1, 0, 0], [0, 0, 0, 1], [-1, -1, 0, 0, 1], [-1, 1]])
@pytest.mark.parametrize("max_outcomes", [1, 2])
def test_undiscounted_values_match_a_search_through_every_policy(rewards, max_outcomes):
    rng = np.random.default_rng(0)
    for _ in range(50):
        model = random_model(rng, rng.integers(1, 7), 2, rewards, max_outcomes)
        np.testing.assert_allclose(solve(model, 1).v, best_of_every_policy(model), rtol=0, atol=1e-10)
        onward, expected = matrices(model)
        uniform = model.available / model.available.sum(axis=1, keepdims=True)
        chain = undiscounted_chain(
            (uniform[..., None] * onward).sum(axis=1), (uniform * expected).sum(axis=1)
        )
        np.testing.assert_allclose(solve(model, 1, "random").v, chain, rtol=0, atol=1e-10)


UNDISCOUNTED = {
    "no way out": ([[go(0, -1)]], [-INF]),
    "lingering beats a costly exit": ([[go(0), go(END, -5)]], [0]),
    "a paying exit beats lingering": ([[go(0), go(1)], [go(0), go(END, 2)]], [2, 2]),
    "a prize before a greater loss is no use": ([[go(0), go(1, 1)], [go(END, -3)]], [0, -3]),
    "a loop that pays on balance": ([[go(1, 3), go(END)], [go(0, -2)]], [INF, INF]),
    "a loop that loses on balance": ([[go(1, 2), go(END)], [go(0, -3)]], [0, -3]),
    "a sum that swings": ([[go(1, 1)], [go(0, -1)]], [NAN, NAN]),
    "rewards that cancel but for rounding": (
        [[go(1, 0.1), go(END)], [go(2, 0.2)], [go(0, -0.3)]],
        [0, -0.1, -0.3],
    ),
    "a gamble between both infinities": (
        [[[(0.5, 1, 0), (0.5, 2, 0)]], [go(1, 1)], [go(2, -1)]],
        [NAN, INF, -INF],
    ),
    "any risk of a trap is too much": (
        [[[(0.999, END, 9), (0.001, 1, 0)], go(END, 1)], [go(1, -1)]],
        [1, -INF],
    ),
    "a very rare ending": ([[[(1e-18, END, -1), (1.0, 0, -1)]]], [-1e18]),
}


@pytest.mark.parametrize("case", UNDISCOUNTED)
def test_undiscounted_cases_worked_by_hand(case):
    states, expected = UNDISCOUNTED[case]
    solution = solve(model_from(*states), 1)
    np.testing.assert_allclose(solution.v, expected, atol=1e-12)
    np.testing.assert_allclose(solution.start_value, expected[0], atol=1e-12)


def test_ties_are_all_best_and_a_huge_loss_elsewhere_hides_no_difference():
    model = model_from([go(1, 0.1), go(END, 0.3), go(END, 0.2999), go(END, -1e15)], [go(END, 0.2)], [])
    solution = solve(model, 1)
    assert solution.best.tolist() == [[True, True, False, False], [True] + [False] * 3, [False] * 4]
    assert solution.q[1].tolist() == [0.2, -INF, -INF, -INF]
    assert solution.v[2] == 0


@pytest.mark.parametrize(("gamma", "step", "prize"), [(1, -1, -1), (1, 0, 1), (0.999, 0, 1), (0.999, -1, -1)])
def test_a_long_corridor(gamma, step, prize):
    n = 5000
    model = model_from(
        *[[go(max(i - 1, 0), step), go(i + 1, step) if i < n - 1 else go(END, prize)] for i in range(n)]
    )
    discounts = gamma ** np.arange(n, dtype=float)
    expected = step * (np.cumsum(discounts) - discounts) + prize * discounts
    solution = solve(model, gamma)
    np.testing.assert_allclose(solution.v, expected[::-1], rtol=1e-11)
    assert solution.best[:, 1].all()


@pytest.mark.parametrize(
    ("name", "limit", "within_limit", "unlimited", "discounted"),
    [("FrozenLake-v1", 100, 0.74419, 0.823529, 0.542026), ("FrozenLake8x8-v1", 200, 0.91322, 1.0, 0.41464)],
)
def test_frozen_lake_matches_the_known_optima(name, limit, within_limit, unlimited, discounted):
    model = make_known(name).model
    assert solve(model, 1, sweeps=limit).start_value == pytest.approx(within_limit, abs=1e-6)
    assert solve(model, 1).start_value == pytest.approx(unlimited, abs=1e-6)
    assert solve(model, 0.99).start_value == pytest.approx(discounted, abs=1e-6)


def test_blackjack_matches_sutton_and_barto_example_5_4():
    world = make_known("Blackjack-v1")
    labels = [world.label(state) for state in range(world.n_states)]
    stick_on_20 = np.array([[1, 0] if int(label.split(",")[0]) >= 20 else [0, 1] for label in labels])
    solution = solve(world.model, 1, stick_on_20)
    assert solution.v[labels.index("13,2,1")] == pytest.approx(-0.27726, abs=2e-4)
    assert solution.v[labels.index("13,2,1")] == pytest.approx(-0.277204192, abs=1e-9)
    # A natural against a 2 is stuck on like any 21, and cannot be matched.
    assert solution.v[world.n_states + 1] == pytest.approx(1)


def test_a_policy_with_nothing_to_do_is_refused():
    with pytest.raises(ValueError, match="sum to 1"):
        solve(model_from([go(END)]), 1, np.zeros((1, 1)))


def test_reachability_stops_where_episodes_do():
    model = model_from([go(1), go(2)], [go(1)], [go(3)], [go(4)], [], [go(0)])
    assert reachable(model).tolist() == [True] * 5 + [False]
    assert can_finish(model).tolist() == [True, False, True, True, True, True]
    model.terminated[model.next_state == 3] = True
    assert reachable(model).tolist() == [True] * 4 + [False] * 2


def test_a_small_discounted_world_needs_neither_scipy_nor_gymnasium():
    script = (
        "import sys; from rlplay.worlds.gym.known import make_known; from rlplay.worlds.solver import solve;"
        "solve(make_known('Blackjack-v1').model, 0.9); print({'scipy', 'gymnasium'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
