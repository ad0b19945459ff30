"""Maps typed as text, where a space may be floor or may only keep cells apart."""

from collections import Counter
from itertools import chain, islice

from rlplay.levelfile.level import Tiles
from rlplay.levelfile.limits import MAX_CELLS, too_many
from rlplay.levelfile.meaning import marks_floor, payoff_of
from rlplay.levelfile.report import Report
from rlplay.levelfile.rows import Line, Row, dedented, trimmed

_SAMPLE = 100_000
_SAY_SO = "To leave no doubt, write floor as a dot."


def plain_rows(lines: list[Line], tiles: Tiles, report: Report) -> list[Row]:
    lines = dedented(trimmed(lines))
    rows = [Row(line, line.text.split()) for line in lines if not line.blank]
    if not rows:
        return []
    if (count := sum(len(row.cells) for row in rows)) > MAX_CELLS:
        report.give_up(lines[0].place, too_many(count, "cells", MAX_CELLS))
    if _is_spaced(rows, tiles, report):
        _skip_blank_lines(lines, report)
        return rows
    return _characters(lines, tiles, report)


def _is_spaced(rows: list[Row], tiles: Tiles, report: Report) -> bool:
    """Whether each word of `rows` is one cell."""
    # A large map's first words tell as well as all of them would.
    words = Counter(islice(chain.from_iterable(row.cells for row in rows), _SAMPLE))
    single = {word for word in words if len(word) == 1 or word in tiles}
    whole = single | {word for word in words if payoff_of(word) is not None}
    long = any(len(word) > 1 for word in whole)
    runs = sum(count for word, count in words.items() if word not in whole)
    if all(len(row.cells) == 1 for row in rows):
        # One column, in which "-10" is a number. Without a single symbol among them, "0110" is four cells.
        return long and bool(single) and not runs
    marked = marks_floor(whole, tiles)
    if runs:
        return (marked or long) and 4 * runs <= words.total()  # a few slips of the finger
    if marked:
        return True
    even = len({len(row.cells) for row in rows}) == 1
    if long or (even and all(row.line.text.rstrip() == " ".join(row.cells) for row in rows)):
        report.warn(
            rows[0].line.place, "spaces", f"spaces were read as gaps between cells, not as floor. {_SAY_SO}"
        )
        return True
    return False


def _characters(lines: list[Line], tiles: Tiles, report: Report) -> list[Row]:
    filled = [line for line in lines if not line.blank]
    texts = [line.text.rstrip() for line in filled]
    width = max(map(len, texts))
    if (count := sum(map(len, texts))) > MAX_CELLS:
        report.give_up(lines[0].place, too_many(count, "cells", MAX_CELLS))
    marked = marks_floor(set("".join(texts)), tiles)
    if marked and not any(" " in text for text in texts):
        _skip_blank_lines(lines, report)
        return [Row(line, line.text[:width]) for line in filled]

    if not marked and all(len(line.text) > width for line in filled):
        report.warn(lines[0].place, "spaces", f"spaces after the last column were ignored. {_SAY_SO}")
    gaps_line_up = len(texts) > 1 and width > 4 and not any(text[1::2].strip() for text in texts)
    if gaps_line_up and any(len(text) == width and " " not in text[::2] for text in texts):
        report.warn(
            lines[0].place, "spaces", f"every second column was read as a gap between cells. {_SAY_SO}"
        )
        return [Row(line, line.text[:width:2]) for line in lines]
    # A line too short to be a row of floor is no row at all.
    _skip_blank_lines([line for line in lines if len(line.text) < width], report)
    return [Row(line, line.text[:width]) for line in lines if not line.blank or len(line.text) >= width]


def _skip_blank_lines(lines: list[Line], report: Report) -> None:
    if blank := next((line for line in lines if line.blank), None):
        report.warn(
            blank.place,
            "blank-line",
            "blank lines inside the map were skipped. For a row of floor, write dots.",
        )
