"""Line plots in braille dots. A general plotting widget takes longer than a whole frame may."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlplay.arrays import Floats
from rlplay.text import fitted
from rlplay.ui.canvas import Canvas

_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_BLOCKS = "▁▂▃▄▅▆▇█"
MARGIN = 7


class Series(NamedTuple):
    x: Floats
    y: Floats
    colour: str
    joined: bool = True


def _dots(
    series: Series, span: tuple[float, float], low: float, high: float, width: int, height: int
) -> np.ndarray:
    """[row, column]: each cell's braille pattern."""
    keep = np.isfinite(series.y) & (series.joined | ((series.y >= low) & (series.y <= high)))
    x = (series.x[keep] - span[0]) / (span[1] - span[0]) * (2 * width - 1)
    y = (high - np.clip(series.y[keep], low, high)) / (high - low) * (4 * height - 1)
    if series.joined and len(x) > 1:
        along = np.concatenate(([0], np.cumsum(np.maximum(np.abs(np.diff(x)), np.abs(np.diff(y))))))
        places = np.linspace(0, along[-1], int(along[-1]) + 2)
        x, y = np.interp(places, along, x), np.interp(places, along, y)
    columns, rows = np.rint(x).astype(int).clip(0, 2 * width - 1), np.rint(y).astype(int)
    cells = np.zeros((height, width), np.int64)
    np.bitwise_or.at(cells, (rows // 4, columns // 2), _DOTS[rows % 4, columns % 2])
    return cells


def draw_plot(
    canvas: Canvas,
    series: Sequence[Series],
    x_title: str,
    level: float | None = None,
    marks: Sequence[tuple[float, str]] = (),
) -> None:
    """The last series lies on top and sets the scale. `level` is a line across, `marks` are upright."""
    palette, width, height = canvas.palette, canvas.width - MARGIN, canvas.height - 1
    values = np.concatenate([series[-1].y, () if level is None else (level,)])
    values = values[np.abs(values) < 1e300]
    if width < 4 or height < 1 or not len(values):
        return
    low, high = float(values.min()), float(values.max())
    scattered = series[0].y[np.abs(series[0].y) < 1e300]
    if len(scattered):
        # A few wild episodes would flatten everything else.
        lower, upper = np.quantile(scattered, (0.1, 0.95))
        low, high = min(low, lower), max(high, upper)
    if high - low <= 1e-9 * abs(high):
        low, high = low - max(abs(low), 1) / 2, high + max(abs(high), 1) / 2
    span = (float(series[-1].x[0]), max(float(series[-1].x[-1]), float(series[-1].x[0]) + 1))

    canvas.fill(MARGIN - 1, 0, 1, height, palette.background, "│", palette.border)
    for row in {0, height - 1, *([height // 2] if height > 4 else [])}:
        value = high - (high - low) * (0 if row == 0 else 1 if row == height - 1 else (row + 0.5) / height)
        canvas.text(0, row, fitted(value, MARGIN - 1).rjust(MARGIN - 1), palette.muted)
        canvas.text(MARGIN - 1, row, "┤", palette.border)
    if level is not None and low <= level <= high:
        canvas.text(
            MARGIN, round((high - level) / (high - low) * (4 * height - 1)) // 4, "╌" * width, palette.good
        )
    for place, _ in marks:
        x = MARGIN + round(max(0, place - span[0]) / (span[1] - span[0]) * (width - 1))
        canvas.fill(x, 0, 1, height, palette.background, "┊", palette.updated)
    for one in series:
        cells = _dots(one, span, low, high, width, height)
        ink = [(one.colour, palette.background, one.joined)]
        for row, column in np.argwhere(cells).tolist():
            canvas.put(MARGIN + column, row, [chr(0x2800 + cells[row, column])], ink)
    for place, text in marks:
        x = MARGIN + round(max(0, place - span[0]) / (span[1] - span[0]) * (width - 1))
        canvas.text(
            x + 1 if x + len(text) < canvas.width else x - len(text), height - 1, text, palette.updated
        )
    last = f"{x_title} {series[-1].x[-1]:,.0f}"
    canvas.text(MARGIN, height, f"{span[0]:,.0f}", palette.muted)
    canvas.text(canvas.width - len(last), height, last, palette.muted)


def sparkline(values: Floats, low: float, high: float) -> str:
    with np.errstate(all="ignore"):
        shares = np.nan_to_num((values - low) / (high - low), nan=0.0).clip(0, 1)
    return "".join(_BLOCKS[level] for level in np.rint(shares * 7).astype(int))
