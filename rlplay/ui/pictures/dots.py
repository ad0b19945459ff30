"""Shapes in braille, which has 2 by 4 roughly square dots to a cell. Boxes and ground are solid."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rlplay.scenes.shapes import Box, Circle, Label, Pixels, Point, Polygon, Scene, Shape, Stroke, placed
from rlplay.ui.canvas import Canvas

_BRAILLE = 0x2800
_DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # [y][x]
_SMALLEST_TEXT = 2.5  # dots; a smaller label would crowd the picture

Run = tuple[int, int, int]  # y, and from which x up to which


def _inside(points: Sequence[Point], rows: range) -> Iterator[Run]:
    """The dots whose middles lie in a polygon."""
    crossings: dict[int, list[float]] = {}
    for (x0, y0), (x1, y1) in pairwise([*points, points[0]]):
        for y in range(max(round(min(y0, y1)), rows.start), min(round(max(y0, y1)), rows.stop)):
            crossings.setdefault(y, []).append(x0 + (x1 - x0) * (y + 0.5 - y0) / (y1 - y0))
    for y, xs in crossings.items():
        xs.sort()
        for start, end in zip(xs[::2], xs[1::2], strict=True):
            yield y, round(start), round(end)


def _along(start: Point, end: Point) -> Iterator[Run]:
    (x0, y0), (x1, y1) = ((math.floor(x), math.floor(y)) for x, y in (start, end))
    steps = max(abs(x1 - x0), abs(y1 - y0), 1)
    for step in range(steps + 1):
        x = round(x0 + (x1 - x0) * step / steps)
        yield round(y0 + (y1 - y0) * step / steps), x, x + 1


class _Plotter:
    def __init__(self, canvas: Canvas, view: Box) -> None:
        self.canvas = canvas
        self.rows = range(4 * canvas.height)
        self.scale = min(
            2 * canvas.width / (view.right - view.left), 4 * canvas.height / (view.top - view.bottom)
        )
        self.origin = (
            canvas.width - self.scale * (view.left + view.right) / 2,
            2 * canvas.height + self.scale * (view.bottom + view.top) / 2,
        )
        self.dots: dict[tuple[int, int], tuple[int, str]] = {}

    def at(self, point: Point) -> Point:
        return self.origin[0] + self.scale * point[0], self.origin[1] - self.scale * point[1]

    def draw(self, shape: Shape) -> None:
        assert not isinstance(shape, Pixels), "those are drawn as half blocks"
        colour = getattr(self.canvas.palette, shape.colour)
        match shape:
            case Label(centre, text, _, size) if size * self.scale >= _SMALLEST_TEXT:
                x, y = self.at(centre)
                self.canvas.text(round((x - len(text)) / 2), int(y // 4), text, colour)
            case Box():
                self._box(shape, colour)
            case Polygon(points, "panel"):
                cells = [(x / 2, y / 4) for x, y in map(self.at, points)]
                for row, start, end in _inside(cells, range(self.canvas.height)):
                    self.canvas.fill(start, row, end - start, 1, colour)
            case Polygon(points):
                self._plot(_inside([self.at(point) for point in points], self.rows), colour)
            case Circle(centre, radius):
                self._plot(self._disc(self.at(centre), radius * self.scale), colour)
            case Stroke(points, _, width):
                self._plot(self._stroke([self.at(point) for point in points], width * self.scale), colour)

    def _disc(self, centre: Point, radius: float) -> Iterator[Run]:
        for y in range(round(centre[1] - radius), round(centre[1] + radius)):
            half = math.sqrt(max(radius**2 - (y + 0.5 - centre[1]) ** 2, 0))
            yield y, round(centre[0] - half), round(centre[0] + half)

    def _stroke(self, points: Sequence[Point], width: float) -> Iterator[Run]:
        # A whole number of dots, or the line would swell and shrink along its length.
        half = round(width) / 2
        for start, end in pairwise(points):
            if half < 1:
                yield from _along(start, end)
            else:
                length, angle = math.dist(start, end), math.atan2(end[1] - start[1], end[0] - start[0])
                outline = [(0, -half), (length, -half), (length, half), (0, half)]
                yield from _inside(placed(outline, start, angle), self.rows)

    def _plot(self, runs: Iterator[Run], colour: str) -> None:
        """A cell has one colour: that of the shape with the most dots in it. Guides give way altogether."""
        added: dict[tuple[int, int], int] = {}
        for y, start, end in runs:
            for x in range(start, end):
                cell = x >> 1, y >> 2
                added[cell] = added.get(cell, 0) | _DOT_BITS[y & 3][x & 1]
        for cell, bits in added.items():
            before, ink = self.dots.get(cell, (0, colour))
            if bits.bit_count() >= (before & ~bits).bit_count():
                ink = colour
            if colour != self.canvas.palette.wall:
                self.dots[cell] = before | bits, ink
            self.canvas.text(*cell, chr(_BRAILLE + (before | bits)), ink)

    def _box(self, box: Box, colour: str) -> None:
        """Whole rows of cells, since a cell cannot hold both a block and the dots that should touch it."""
        (left, top), (right, bottom) = self.at((box.left, box.top)), self.at((box.right, box.bottom))
        # Its width is rounded apart from its place, so that it keeps that width as it moves.
        start, end = round(left), round(left) + round(right - left)
        blocks = "▐" * (start % 2) + "█" * (end // 2 - (start + 1) // 2) + "▌" * (end % 2)
        below = round(bottom / 4 - 0.1)
        for row in range(min(round(top / 4), below - 1), below):
            self.canvas.text(start // 2, row, blocks, colour)


def draw_shapes(canvas: Canvas, scene: Scene) -> None:
    plotter = _Plotter(canvas, scene.view)
    for shape in scene.shapes:
        plotter.draw(shape)
