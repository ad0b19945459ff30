"""An outside environment in character cells: its own rendering, beside its observation and info."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.console import Console
from rich.text import Text

from rlplay.scenes.foreign import pixels_in, text_in
from rlplay.ui.canvas import Canvas, Line, Span, width_of
from rlplay.ui.columns import shortened

Section = tuple[str, Sequence[tuple[str, str]]]

_CONSOLE = Console()


def draw_foreign(canvas: Canvas, picture: Any, note: str, sections: Sequence[Section]) -> None:
    lines = _field_lines(canvas, sections)
    pixels, text = pixels_in(picture), text_in(picture)
    if pixels is None and not text:
        _draw_columns(canvas, lines, 0, canvas.height - bool(note))
        canvas.text(1, canvas.height - 1, shortened(note, canvas.width - 1), canvas.palette.muted)
        return
    wanted = max(map(width_of, lines), default=-1) + 1
    room = canvas.width - min(wanted, canvas.width * 2 // 5)
    if pixels is not None:
        room = (
            min(room, max(1, round(2 * canvas.height * pixels.shape[1] / pixels.shape[0]))) if lines else room
        )
    area = Canvas(room, canvas.height, canvas.palette)
    _draw_text(area, text) if pixels is None else _draw_pixels(area, pixels)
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


def _draw_text(canvas: Canvas, text: str) -> None:
    """Colours are kept. Every other escape is dropped."""
    lines = [Text.from_ansi(line[:2000]) for line in text.expandtabs().splitlines()[: canvas.height]]
    left = max(0, (canvas.width - max((line.cell_len for line in lines), default=0)) // 2)
    for y, line in enumerate(lines, (canvas.height - len(lines)) // 2):
        x = left
        for piece, style, _ in line.render(_CONSOLE):
            inks = (style.color, style.bgcolor) if style else (None, None)
            colour, behind = (ink.get_truecolor().hex if ink and not ink.is_default else None for ink in inks)
            x = canvas.text(x, y, piece, colour, bool(style and style.bold), behind)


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
