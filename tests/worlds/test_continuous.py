import numpy as np
import pytest

from rlplay.errors import UserError
from rlplay.worlds.continuous import bin_of
from rlplay.worlds.gym.known import make_known


def test_an_observation_falls_in_its_bin_or_the_nearest():
    # Position -1.2 to 0.6 in thirds of 0.6; velocity -0.07 to 0.07 in halves.
    world = make_known("MountainCar-v0").with_bins((3, 2))
    for observation, label in [
        ((-0.5, 0.01), "1,1"),
        ((-0.7, -0.01), "0,0"),
        ((9, -9), "2,0"),
        ((-9, 9), "0,1"),
    ]:
        assert world.label(bin_of(world.binning(), np.float32(observation))) == label
    np.testing.assert_allclose(world.centres(np.array([0, 5])), [[-0.9, -0.035], [0.3, 0.035]], rtol=1e-6)


@pytest.mark.parametrize("name", ["CartPole-v1", "MountainCar-v0", "Acrobot-v1"])
def test_each_centre_lies_in_its_own_bin(name):
    world = make_known(name).with_bins((3,))
    states = np.arange(world.n_states)
    assert [bin_of(world.binning(), centre) for centre in world.centres(states)] == states.tolist()


def test_new_bins_leave_the_first_world_as_it_was():
    world = make_known("CartPole-v1", {"max_episode_steps": 7})
    sizes = len(world.legal), len(world.terminal), len(world.coordinates)
    coarse = world.with_bins((1, 1, 2, 3))
    assert (len(coarse.legal), len(coarse.terminal), len(coarse.coordinates), coarse.max_steps) == (
        6,
        6,
        6,
        7,
    )
    assert sizes == (world.n_states,) * 3 != (6,) * 3


def test_the_board_is_a_slice_with_high_values_on_top():
    world = make_known("CartPole-v1").with_bins((2, 1, 3, 2))
    board = world.board(11)
    assert [[world.label(state) for state in row] for row in board.states] == [
        ["1,0,0,1", "1,0,1,1", "1,0,2,1"],
        ["1,0,0,0", "1,0,1,0", "1,0,2,0"],
    ]
    assert (board.column_title, board.row_title, board.caption) == ("angle", "spin", "position ≈ 1.2")
    assert board.column_labels == ["-0.14", "0", "0.14"]


@pytest.mark.parametrize(
    ("bins", "message"), [((4, 4), "one for each of"), ((0,), "1 or more"), ((32,), "limit of 1,000,000")]
)
def test_bad_bins_are_explained(bins, message):
    with pytest.raises(UserError, match=message):
        make_known("CartPole-v1").with_bins(bins)


def test_acrobots_default_centres_hang_straight_down():
    assert make_known("Acrobot-v1").centres(np.array([0])).tolist() == [[1, 0, 1, 0, -5.25, -10.5]]
