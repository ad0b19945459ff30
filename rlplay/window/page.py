"""A whole picture: title and caption above the scene, what just happened and the legend below."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rlplay.scenes.frame import Frame
from rlplay.scenes.grid import GridPart, policy_arrows
from rlplay.scenes.heat import SHADES, Heat, shade
from rlplay.scenes.palette import DARK, Palette
from rlplay.scenes.shapes import Box, Circle, Scene, Shape, Stroke
from rlplay.text import fitted
from rlplay.window.raster import Painter, pygame

_MARGIN, _HEAD, _FOOT, _HINT = 1.3, 3.6, 3.2, 1.5  # in heights of a letter
_LETTERS_ACROSS = 56


def fitting_size(frame: Frame, width: int) -> tuple[int, int]:
    """A size that suits the shape of this scene. The height is even, as video encoders want."""
    view, em = frame.scene(DARK)[0].view, width / _LETTERS_ACROSS
    height = (width - 2 * _MARGIN * em) * (view.top - view.bottom) / (view.right - view.left)
    return width, 2 * round((min(max(height, 0.25 * width), 0.6 * width) + (_HEAD + _FOOT) * em) / 2)


def draw(frame: Frame, palette: Palette, size: tuple[int, int], hint: str = "") -> pygame.Surface:
    painter, (width, height), (scene, heat) = Painter(size, palette), size, frame.scene(palette)
    em = min(width / _LETTERS_ACROSS, height / 20)
    left, right, bottom = _MARGIN * em, width - _MARGIN * em, height - _HINT * em * bool(hint)
    painter.scene(scene, left, _HEAD * em, right - left, bottom - (_HEAD + _FOOT) * em)

    caption_at = right - painter.width_of(frame.caption, em)
    painter.text(caption_at, 1.8 * em, frame.caption, em, "muted")
    title = _shortened(painter, frame.title, 1.4 * em, caption_at - left - em)
    painter.text(left, 1.8 * em, title, 1.4 * em, "text")

    line = bottom - _FOOT * em / 2
    end = (
        _legend(painter, heat, isinstance(frame.picture, GridPart), right, line, 0.85 * em) if heat else right
    )
    items: list[Sequence[tuple[str, str]]] = [[phrase] for phrase in frame.headline]
    items += [[(f"{name} ", "muted"), (value, "text")] for name, value in frame.readings]
    x = left
    for item in items:
        if x + sum(painter.width_of(text, 0.95 * em) for text, _ in item) <= end:
            for text, colour in item:
                x = painter.text(x, line, text, 0.95 * em, colour)
            x += em
    if hint:
        painter.text((width - painter.width_of(hint, 0.7 * em)) / 2, height - em, hint, 0.7 * em, "muted")
    return painter.finished()


def pixels(frame: Frame, palette: Palette, size: tuple[int, int]) -> NDArray[np.uint8]:
    """[row, column, red green blue]"""
    data = bytearray(pygame.image.tobytes(draw(frame, palette, size), "RGB"))
    return np.frombuffer(data, np.uint8).reshape(size[1], size[0], 3)


def _shortened(painter: Painter, text: str, size: float, room: float) -> str:
    text = text[:100]
    while len(text) > 1 and painter.width_of(text, size) > room:
        text = text[:-2] + "…"
    return text


def _legend(painter: Painter, heat: Heat, arrows: bool, right: float, line: float, em: float) -> float:
    """Drawn leftwards from `right`. Returns where it begins."""
    x = right

    def words(text: str, gap: float, colour: str = "muted") -> None:
        nonlocal x
        x -= painter.width_of(text, em)
        painter.text(x, line, text, em, colour)
        x -= gap * em

    def icon(shapes: Sequence[Shape], wide: float, gap: float) -> None:
        nonlocal x
        painter.scene(
            Scene(Box(0, -0.5, wide, 0.5, ""), shapes, [], []), x - wide * em, line - em / 2, wide * em, em
        )
        x -= (wide + gap) * em

    words(fitted(heat.high, 7), 0.4, "text")
    step = 5 / SHADES
    icon(
        [
            Box(i * step, -0.45, (i + 1) * step, 0.45, shade(i / (SHADES - 1), painter.palette))
            for i in range(SHADES)
        ],
        5,
        0.4,
    )
    words(fitted(heat.low, 7) + " or less" * heat.clipped, 0.6, "text")
    words("Q", 1.4)
    words("greedy", 0.4)
    line_icon: list[Shape] = [Stroke([(0, 0), (1, 0)], "text", 0.2)]
    icon(list(policy_arrows(["right"], (0.5, 0), 0.6, "text")) if arrows else line_icon, 1, 1.4)
    words("last step" if not arrows else "trail", 0.4)
    icon([Circle((0.6, 0), 0.2, "state") if arrows else Stroke([(0, 0), (1, 0)], "updated", 0.2)], 1, 1.2)
    words("agent", 0.4)
    icon([Circle((0.5, 0), 0.52, DARK.background), Circle((0.5, 0), 0.45, "agent")], 1, 1)
    return x
