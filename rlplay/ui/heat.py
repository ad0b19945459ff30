"""Numbers as colours."""

from functools import cache

import numpy as np

from rlplay.arrays import Floats, Ints
from rlplay.scenes.palette import Palette, blend
from rlplay.text import fitted
from rlplay.ui.canvas import Line, Span

SHADES = 32


@cache
def shades(palette: Palette) -> tuple[str, ...]:
    """From low to high, and last the colour for no value."""
    stops = palette.heat
    places = [index / SHADES * (len(stops) - 1) for index in range(SHADES)]
    return (*(blend(stops[int(p)], stops[int(p) + 1], p % 1) for p in places), palette.panel)


class Scale:
    def __init__(self, values: Floats, clip: bool = False) -> None:
        """With `clip`, a few far lower values share the lowest colour and leave the range to the rest."""
        finite = values[np.abs(values) < 1e300]
        self.empty, self.clipped = not finite.size, False
        self.low, self.high = (0.0, 0.0) if self.empty else (float(finite.min()), float(finite.max()))
        if clip and not self.empty:
            floor = self.high - 2 * (self.high - float(np.quantile(finite, 0.2)))
            if self.low < floor < self.high:
                self.low, self.clipped = floor, True

    def index(self, values: Floats) -> Ints:
        """Into `shades`."""
        with np.errstate(all="ignore"):
            share = (values - self.low) / (self.high - self.low) if self.high > self.low else values * 0 + 0.5
            return np.where(np.isfinite(share), share.clip(0, 1) * (SHADES - 1), SHADES).astype(int)

    def legend(self, palette: Palette) -> Line:
        if self.empty:
            return []
        ramp = [Span(" ", background=colour) for colour in shades(palette)[1:SHADES:5]]
        return [
            Span(f"{'≤' * self.clipped}{fitted(self.low, 7)} ", palette.muted),
            *ramp,
            Span(f" {fitted(self.high, 7)}", palette.muted),
        ]
