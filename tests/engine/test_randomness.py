import numpy as np
from scipy import stats

from rlplay.randomness import Purpose, Stream, stream


def test_splitmix64_gives_the_published_outputs():
    # The usual test vector, from the reference splitmix64.c started at 1234567.
    chance = Stream(np.array([1234567], np.uint64))
    assert [chance.bits() for _ in range(5)] == [
        6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431,
        16408922859458223821,
    ]  # fmt: skip


def test_uniform_draws_are_uniform():
    chance = stream(0, Purpose.WORLD)
    assert stats.kstest([chance.uniform() for _ in range(5000)], "uniform").pvalue > 0.001
    assert stats.chisquare(np.bincount([chance.below(7) for _ in range(5000)], minlength=7)).pvalue > 0.001


def test_normal_draws_are_normal():
    chance = stream(0, Purpose.WORLD)
    assert stats.kstest([chance.normal() for _ in range(5000)], "norm").pvalue > 0.001


def test_every_seed_and_purpose_has_a_stream_of_its_own():
    firsts = {stream(seed, purpose).bits() for seed in range(20) for purpose in Purpose}
    assert len(firsts) == 20 * len(Purpose)
