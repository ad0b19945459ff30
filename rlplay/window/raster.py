"""Shapes and words as pixels. It needs no display."""

import math
import os
import re
from itertools import pairwise

from rlplay.scenes.palette import Palette
from rlplay.scenes.shapes import Box, Circle, Label, Pixels, Point, Polygon, Scene, Stroke

# Otherwise pygame greets on stdout, and makes its process ignore SIGTERM.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")

import pygame

__all__ = ["Painter", "pygame"]

FINE = 2  # shapes are drawn this much larger and then shrunk, which smooths their edges
_SMALLEST_LETTERS = 6
_DEFAULT_FONT_SCALE = 0.6875  # pygame shrinks its own font by this
_ARROWS = re.compile("[←-⇿•×] (?=[a-z])")  # the font has no arrows, and the action's name follows anyway


class Painter:
    """Lengths are in pixels of the finished picture."""

    def __init__(self, size: tuple[int, int], palette: Palette) -> None:
        # Fonts are not kept between pictures: closing any Gymnasium environment shuts pygame's down.
        pygame.font.init()
        self.size, self.palette = size, palette
        self._surface = pygame.Surface((size[0] * FINE, size[1] * FINE), depth=32)
        self._surface.fill(palette.background)
        self._fonts: dict[int, pygame.font.Font] = {}

    def finished(self) -> pygame.Surface:
        return pygame.transform.smoothscale(self._surface, self.size)

    def width_of(self, text: str, size: float) -> float:
        return self._font(size).size(_legible(text))[0] / FINE

    def text(self, left: float, middle: float, text: str, size: float, colour: str) -> float:
        """Returns where it ends."""
        font = self._font(size)
        letters = font.render(_legible(text), True, self._colour(colour))
        # Capitals and figures are centred, whatever hangs below the line.
        self._surface.blit(letters, (left * FINE, (middle + 0.36 * size) * FINE - font.get_ascent()))
        return left + letters.get_width() / FINE

    def scene(self, scene: Scene, left: float, top: float, width: float, height: float) -> None:
        """As large as fits in that area, and centred."""
        view, surface = scene.view, self._surface
        scale = FINE * max(min(width / (view.right - view.left), height / (view.top - view.bottom)), 0)
        x0 = FINE * (left + width / 2) - scale * (view.left + view.right) / 2
        y0 = FINE * (top + height / 2) + scale * (view.top + view.bottom) / 2

        def at(point: Point) -> Point:
            return round(x0 + scale * point[0]), round(y0 - scale * point[1])

        for shape in scene.shapes:
            if isinstance(shape, Pixels):
                size = round(scale * (view.right - view.left)), round(scale * (view.top - view.bottom))
                image = pygame.surfarray.make_surface(shape.colours.swapaxes(0, 1))
                surface.blit(pygame.transform.scale(image, size), at((view.left, view.top)))
                continue
            colour = self._colour(shape.colour)
            if isinstance(shape, Polygon):
                pygame.draw.polygon(surface, colour, list(map(at, shape.points)))
            elif isinstance(shape, Stroke):
                self._stroke(list(map(at, shape.points)), colour, shape.width * scale or FINE * height / 170)
            elif isinstance(shape, Box):
                (x, y), (right, bottom) = at((shape.left, shape.top)), at((shape.right, shape.bottom))
                pygame.draw.rect(surface, colour, (x, y, right - x + 1, bottom - y + 1))
            elif isinstance(shape, Circle):
                pygame.draw.circle(surface, colour, at(shape.centre), shape.radius * scale)
            elif shape.text:
                self._label(shape, at(shape.centre), scale / FINE)

    def _label(self, label: Label, centre: Point, scale: float) -> None:
        size = label.size * scale
        if size >= _SMALLEST_LETTERS:
            size *= min(1, label.room * scale / max(1, self.width_of(label.text, size)))
            left = centre[0] / FINE - self.width_of(label.text, size) / 2
            self.text(left, centre[1] / FINE, label.text, size, label.colour)

    def _stroke(self, points: list[Point], colour: str, width: float) -> None:
        if width < 2.5:
            pygame.draw.lines(self._surface, colour, False, points, max(1, round(width)))
            return
        # pygame's own thick lines are thinner on the slant, and have gaps at their joints.
        for (x0, y0), (x1, y1) in pairwise(points):
            share = (width - 1) / 2 / (math.hypot(x1 - x0, y1 - y0) or 1)
            dx, dy = (y0 - y1) * share, (x1 - x0) * share
            corners = (x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)
            pygame.draw.polygon(self._surface, colour, [(round(x), round(y)) for x, y in corners])
        for point in points:
            pygame.draw.circle(self._surface, colour, point, width / 2)

    def _colour(self, colour: str) -> str:
        return colour if colour[0] == "#" else str(getattr(self.palette, colour))

    def _font(self, size: float) -> pygame.font.Font:
        points = max(2, round(size * FINE / _DEFAULT_FONT_SCALE))
        if points not in self._fonts:
            self._fonts[points] = pygame.font.Font(None, points)
        return self._fonts[points]


def _legible(text: str) -> str:
    # The space keeps pygame from refusing text that has no width, such as a lone combining mark.
    plain = _ARROWS.sub("", text[:200]).replace("∞", "inf")
    return plain if plain.isascii() or any(map(str.isalnum, plain)) else f" {plain} "
