import numpy as np
import pytest
from pytest import approx

from rlplay.catalog import find
from rlplay.events import COPY, FIT, LOSS, NONE, NoRecorder, Now
from rlplay.parts.adam import adam
from rlplay.parts.inputs import inputs
from tests.agents.helpers import END, A, B, Fed, X, Y, Z, recorded, run_of


def predict_always(q, values):
    q.net.parameters[...] = 0
    q.net.last(1).bias[0, [X, Y, Z]] = values


def fed_dqn(**settings):
    return Fed("dqn", **{"gamma": 0.9, "warmup": 0, "train_every": 1, "batch": 1, "hidden": 3, **settings})


@pytest.mark.parametrize(("ending", "target"), [("truncated", 5.5), ("terminated", 1)])
def test_the_target_comes_from_the_frozen_network_and_stops_at_an_ending(ending, target):
    fed = fed_dqn()
    predict_always(fed.agent.q, [2, 70, 80])
    predict_always(fed.agent.frozen, [0, 5, 3])
    fed.learn(A, X, 1.0, B, **{ending: True})
    assert fed.told(FIT)[["target", "before"]].tolist() == [(target, 2)]
    assert fed.told(LOSS)["value"] == fed.agent.loss[0] == (target - 2) ** 2


def test_an_illegal_action_is_left_out_of_the_target_and_the_choice():
    fed = fed_dqn(epsilon=0)
    predict_always(fed.agent.q, [9, 1, 2])
    predict_always(fed.agent.frozen, [9, 1, 2])
    assert (fed.act(A).action, fed.act(B).action) == (X, Z)
    fed.learn(A, X, 0.0, B)
    assert fed.told(FIT)["target"] == 1.8


def test_adams_first_step_moves_the_taken_action_by_the_learning_rate():
    fed = fed_dqn(lr=0.125)
    predict_always(fed.agent.q, [2, 3, 4])
    fed.learn(A, Z, 1.0, END, terminated=True)
    assert fed.agent.q.net.last(1).bias[0, [X, Y, Z]] == approx([2, 3, 3.875])
    assert fed.told(FIT)["after"] == approx(3.875)


def test_a_state_without_actions_is_worth_nothing_as_it_is_in_a_table():
    fed = fed_dqn()
    predict_always(fed.agent.frozen, [7, 8, 9])
    fed.learn(A, Z, 1.0, END)
    assert fed.told(FIT)["target"] == 1


def test_training_and_copying_keep_to_their_timetables():
    run = run_of("CartPole-v1", "dqn", warmup=10, train_every=3, target_every=7, batch=4)
    first = run.agent.q.net.parameters.copy()
    _, events = recorded(run, 13)
    assert events["step"][events["kind"] == FIT].tolist() == [12] * 4
    assert np.array_equal(run.agent.frozen.net.parameters, first)
    assert not np.array_equal(run.agent.q.net.parameters, first)
    _, events = recorded(run, 8)
    assert events["step"][events["kind"] == LOSS].tolist() == [15, 18, 21]
    assert events["step"][events["kind"] == COPY].tolist() == [14, 21]
    assert np.array_equal(run.agent.frozen.net.parameters, run.agent.q.net.parameters)


def plain_network(parameters, sizes, x):
    """In double precision, sharing no code with the product."""
    for index in range(len(sizes) - 1):
        n_in, n_out = sizes[index : index + 2]
        weights, bias, parameters = np.split(parameters, [n_in * n_out, (n_in + 1) * n_out])
        x = x @ weights.reshape(n_in, n_out) + bias
        x = np.maximum(x, 0) if len(parameters) else x
    return x


@pytest.mark.parametrize(("hidden", "batch"), [("5x7", 16), ("6", 1), ("1", 3), ("4x1x3", 8)])
def test_the_gradient_matches_finite_differences(hidden, batch):
    run = run_of("CartPole-v1", "dqn", hidden=hidden, batch=batch, warmup=1000, gamma=0.9)
    run.advance(100)
    agent, generator = run.agent, np.random.default_rng(0)
    for net in (agent.q.net, agent.frozen.net):
        net.parameters[...] = generator.normal(0.3, 0.5, net.parameters.shape)
    now = Now(100, True, NONE, NONE, NoRecorder())
    agent.draw_batch(now)
    loss = agent.find_gradient(now)

    rows, sizes = agent.buffer.rows[agent.batch], agent.q.net.sizes
    seen = agent.buffer.observations[agent.batch] / [axis.high for axis in run.world.axes]
    future = plain_network(agent.frozen.net.parameters[0], sizes, seen[:, 1]).max(axis=1)
    targets = rows["reward"] + 0.9 * future * ~rows["terminated"]

    def loss_at(parameters):
        taken = plain_network(parameters, sizes, seen[:, 0])[np.arange(batch), rows["action"]]
        return np.mean((targets - taken) ** 2)

    here = agent.q.net.parameters[0].astype(float)
    slopes = [(loss_at(here + nudge) - loss_at(here - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(here))]
    assert loss == approx(loss_at(here), rel=1e-5)
    assert agent.gradient.parameters[0] == approx(slopes, rel=1e-4, abs=1e-5)
    assert np.any(slopes[: sizes[0] * sizes[1]]), "no slope reached the first layer"


def test_adam_matches_the_papers_algorithm():
    generator = np.random.default_rng(0)
    parameters = generator.normal(size=(1, 8)).astype(np.float32)
    optimiser, expected, m, v = adam(parameters), parameters.astype(float), 0, 0
    for t in range(1, 201):
        # The smallest gradients are comparable with Adam's epsilon, so its place in the formula matters.
        gradient = (generator.normal(size=(1, 8)) * [0, 1e-9, 1e-8, 1e-6, 1e-3, 1, 10, 1e4]).astype(
            np.float32
        )
        optimiser.step(parameters, gradient, 0.01)
        m, v = 0.9 * m + 0.1 * gradient.astype(float), 0.999 * v + 0.001 * gradient.astype(float) ** 2
        expected -= 0.01 * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        assert parameters == approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("one-hot", [0] * 7 + [1] + [0] * 8),
        ("one-hot-coordinates", [0, 1, 0, 0, 0, 0, 0, 1]),
        ("coordinates", [-1 / 3, 1]),
    ],
)
def test_how_a_network_sees_row_1_column_3(code, expected):
    shown = inputs(find("FrozenLake-v1").open(), code)
    one, many = np.full((2, 1, shown.size), 9, np.float32)
    shown.write(one, 0, 7, np.zeros(0))
    shown.write_all(many, np.array([7]), np.zeros((1, 0)))
    assert one[0] == approx(expected) and many[0] == approx(expected)


def test_onlookers_see_the_networks_own_predictions_beyond_one_batch():
    run = run_of("CartPole-v1", "dqn", bins=7)
    seen = run.world.centres(np.arange(7**4)) / [axis.high for axis in run.world.axes]
    net = run.agent.q.net
    assert run.action_values() == approx(plain_network(net.parameters[0], net.sizes, seen), abs=1e-5)
