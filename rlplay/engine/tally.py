"""Where a run has got to, and how its episodes went, in constant memory."""

from typing import NamedTuple

import numpy as np

from rlplay.arrays import Floats, Ints, Records
from rlplay.compilable import compilable

RECENT = 1024
CURVE_POINTS = 1024

_PLACE = np.dtype(
    [("step", "i8"), ("episodes", "i8"), ("state", "i8"), ("time", "i8"), ("earned", "f8"), ("rewarded", "?")]
)
_EPISODE = np.dtype([("end", "i8"), ("length", "i8"), ("earned", "f8")])
_POINT = np.dtype([("end", "i8"), ("total", "f8"), ("latest", "f8")])


class Curve(NamedTuple):
    """A point for each episode at first; for each 2, 4, 8... as the run grows."""

    episodes: Ints  # finished by this point
    steps: Ints
    mean_return: Floats
    latest_return: Floats  # of the point's last episode alone
    mean_length: Floats


@compilable
class Tally(NamedTuple):
    place: Records  # one element: steps and episodes done, and the state of the episode in hand
    recent: Records  # the latest episodes, in a ring
    points: Records
    doublings: Ints  # one element: a point holds 2 ** doublings episodes

    def add_episode(self, index: int, end: int, length: int, earned: float) -> None:
        episode = self.recent[index % RECENT]
        episode["end"], episode["length"], episode["earned"] = end, length, earned
        if index >> self.doublings[0] == CURVE_POINTS:
            self.merge_pairs()
        point = self.points[index >> self.doublings[0]]
        point["end"], point["latest"] = end, earned
        point["total"] += earned

    def merge_pairs(self) -> None:
        self.doublings[0] += 1
        for index in range(CURVE_POINTS // 2):
            point, left, right = self.points[index], self.points[2 * index], self.points[2 * index + 1]
            point["total"] = left["total"] + right["total"]
            point["end"], point["latest"] = right["end"], right["latest"]
        for index in range(CURVE_POINTS // 2, CURVE_POINTS):
            self.points[index]["total"] = 0.0

    def latest(self, count: int) -> Records:
        """Up to `count` (at most RECENT) finished episodes, oldest first."""
        done = int(self.place[0]["episodes"])
        return self.recent[np.arange(max(0, done - count), done) % RECENT]

    def curve(self) -> Curve:
        done, width = int(self.place[0]["episodes"]), 1 << int(self.doublings[0])
        episodes = np.minimum(np.arange(width, done + width, width), done)
        points, counts = self.points[: len(episodes)].copy(), np.diff(episodes, prepend=0)
        lengths = np.diff(points["end"], prepend=0) / counts
        return Curve(episodes, points["end"], points["total"] / counts, points["latest"], lengths)


def tally(first_state: int) -> Tally:
    place = np.zeros(1, _PLACE)
    place["state"] = first_state
    return Tally(place, np.zeros(RECENT, _EPISODE), np.zeros(CURVE_POINTS, _POINT), np.zeros(1, np.int64))
