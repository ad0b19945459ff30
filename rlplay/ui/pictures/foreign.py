"""An outside environment in character cells: its own rendering, beside its observation and info."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

from rlplay.scenes.foreign import pixels_in, text_in
from rlplay.scenes.palette import Palette
from rlplay.ui.canvas import Canvas, Line, Span, width_of
from rlplay.ui.columns import shortened

Section = tuple[str, Sequence[tuple[str, str]]]

_CONSOLE = Console()
_ROLES = ("muted", "bad", "good", "state", "action", "bootstrap", "accent", "text")


def draw_foreign(canvas: Canvas, picture: Any, note: str, sections: Sequence[Section]) -> None:
    lines = _field_lines(canvas, sections)
    pixels, text = pixels_in(picture), text_in(picture)
    if pixels is None and not text:
        _draw_columns(canvas, lines, 0, canvas.height - bool(note))
        canvas.text(1, canvas.height - 1, shortened(note, canvas.width - 1), canvas.palette.muted)
        return
    rows = [Text.from_ansi(line[:2000]) for line in text.expandtabs().splitlines()[: canvas.height]]
    if pixels is None:
        natural = max(row.cell_len for row in rows) + 2
    else:
        natural = max(1, round(2 * canvas.height * pixels.shape[1] / pixels.shape[0]))
    # The picture has first call on three fifths of the width, and the fields on the rest.
    spare = canvas.width - min(max(map(width_of, lines), default=-2) + 2, canvas.width * 2 // 5)
    room = min(natural, spare) if lines else canvas.width
    area = Canvas(room, canvas.height, canvas.palette)
    if pixels is None:
        _draw_text(area, rows)
    else:
        _draw_pixels(area, pixels)
    canvas.paste(0, 0, area)
    _draw_columns(canvas, lines, room, canvas.height)


def _field_lines(canvas: Canvas, sections: Sequence[Section]) -> list[Line]:
    palette, lines = canvas.palette, []
    for title, pairs in sections:
        if [name for name, _ in pairs] == [title]:
            lines.append([Span(f"{title} ", palette.accent), Span(pairs[0][1])])
        elif pairs:
            width = min(14, max(len(name) for name, _ in pairs))
            lines.append([Span(title, palette.accent)])
            lines += [[Span(f" {name:{width}} ", palette.muted), Span(value)] for name, value in pairs]
    return lines


def _draw_columns(canvas: Canvas, lines: list[Line], left: int, height: int) -> None:
    x, height = left + 1, max(1, height)
    for first in range(0, len(lines), height):
        column = lines[first : first + height]
        if first and x + 12 > canvas.width:
            canvas.text(canvas.width - 1, height - 1, "…", canvas.palette.muted)
            return
        for y, (*name, value) in enumerate(column):
            start = canvas.line(x, y, name)
            canvas.line(start, y, [value._replace(text=shortened(value.text, max(1, canvas.width - start)))])
        x += max(map(width_of, column)) + 2


def _draw_text(canvas: Canvas, rows: Sequence[Text]) -> None:
    """Colours are kept. Every other escape has been dropped."""
    left = max(0, (canvas.width - max(row.cell_len for row in rows)) // 2)
    for y, row in enumerate(rows, (canvas.height - len(rows)) // 2):
        x = left
        for piece, style, _ in row.render(_CONSOLE):
            style = style or Style()
            colour, behind = (_ink(given, canvas.palette) for given in (style.color, style.bgcolor))
            colour = colour or (behind and canvas.palette.background)
            x = canvas.text(x, y, piece, colour, bool(style.bold), behind)


def _ink(colour: Color | None, palette: Palette) -> str | None:
    """The terminal's basic colours become the theme's, which can be read on its background."""
    if colour is None or colour.is_default:
        return None
    if colour.number is not None and colour.number < 16:
        return str(getattr(palette, _ROLES[colour.number % 8]))
    return colour.get_truecolor().hex


def _resized(pixels: Any, axis: int, size: int) -> Any:
    """Each new pixel is the mean of those that it covers."""
    starts = np.arange(size) * pixels.shape[axis] // size
    counts = np.maximum(np.diff(starts, append=pixels.shape[axis]), 1)
    return np.add.reduceat(pixels, starts, axis, np.uint32) // counts.reshape(-1, *[1] * (2 - axis))


def _draw_pixels(canvas: Canvas, pixels: Any) -> None:
    """Two to a cell, as the upper half block and its background."""
    if not (canvas.width and canvas.height):
        return
    scale = min(canvas.width / pixels.shape[1], 2 * canvas.height / pixels.shape[0])
    width, height = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale / 2))
    # Sixteen levels a channel keep the number of styles, and so a frame's time, small.
    small = (_resized(_resized(pixels, 0, 2 * height), 1, width) + 8) // 17 * 17
    rows = [[f"#{code:06x}" for code in row] for row in (small @ [1 << 16, 1 << 8, 1]).tolist()]
    left, top = (canvas.width - width) // 2, (canvas.height - height) // 2
    for y, (upper, lower) in enumerate(zip(rows[::2], rows[1::2], strict=True), top):
        canvas.put(left, y, ["▀"] * width, [(*pair, False) for pair in zip(upper, lower, strict=True)])
