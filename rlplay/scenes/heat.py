"""Action values as colours, and the actions that they make best."""

from typing import NamedTuple

import numpy as np

from rlplay.arrays import Bools, Floats
from rlplay.scenes.palette import Palette, blend

SHADES = 48


class Heat(NamedTuple):
    low: float
    high: float
    clipped: bool  # some values lie below `low`

    def colour(self, value: float, palette: Palette) -> str:
        if not abs(value) < 1e300:
            return palette.panel
        return shade((value - self.low) / (self.high - self.low) if self.high > self.low else 0.5, palette)


def shade(share: float, palette: Palette) -> str:
    stops = palette.heat
    place = round(min(max(share, 0), 1) * SHADES) / SHADES * (len(stops) - 1)
    below = min(int(place), len(stops) - 2)
    return blend(stops[below], stops[below + 1], place - below)


def heat_of(q: Floats) -> Heat | None:
    """`q` is [..., action], with NaN where there is nothing to show."""
    usable = np.abs(q) < 1e300
    if not usable.any():
        return None
    values = q[usable]
    # A few ruinous actions, such as steps off a cliff, would leave all the others one colour.
    lower, upper = np.percentile(values, (25, 75))
    worst_state = np.where(usable, q, -np.inf).max(axis=-1)[usable.any(axis=-1)].min()
    fence = min(lower - 3 * (upper - lower), worst_state)
    low = values[values >= fence].min() if upper > lower else values.min()
    return Heat(float(low), float(values.max()), bool(low > values.min()))


def best_of(q: Floats) -> Bools:
    """The greedy actions. Where several are legal and all are tied, none is preferred."""
    legal = ~np.isnan(q)
    best = q == np.where(legal, q, -np.inf).max(axis=-1, keepdims=True)
    undecided = (best == legal).all(axis=-1, keepdims=True) & (legal.sum(axis=-1, keepdims=True) > 1)
    return np.asarray(best & ~undecided)
