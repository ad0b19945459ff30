"""Words around a bare map: a title above it, notes below it."""

import re

from rlplay.levelfile.level import Tiles
from rlplay.levelfile.meaning import USUAL, definition
from rlplay.levelfile.report import Report, quoted
from rlplay.levelfile.rows import Line

_PADDING = ' \t,;"'
_WORD = re.compile(r"[^\W\d_]{2}")
_MOST_LINES = 20
_LONGEST = 1000


def _is_empty(line: Line) -> bool:
    return not line.text.strip(_PADDING)


def _shape(line: Line) -> tuple[int, int]:
    separators = sum(map(line.text.count, ",;\t"))
    return separators, 0 if separators else len(line.text.strip())


def _is_prose(line: Line, following: list[Line], tiles: Tiles) -> bool:
    """Errs towards no: a title taken for a row is refused, but a row taken for a title is lost."""
    text = line.text.strip(_PADDING)
    inner = next((other for other in following if not _is_empty(other)), None)
    if inner is None or len(text) > _LONGEST or not _WORD.search(text):
        return False
    letters = {letter for letter in text if letter.isalpha() and letter.upper() not in (*USUAL, "F")}
    foreign = {letter.lower() for letter in letters if not definition(letter, tiles)}
    if not foreign or text in tiles or 3 * sum(map(text.lstrip("# ").count, ".#_")) >= len(text):
        return False
    cells = [cell.strip(_PADDING) for cell in re.split("[,;\t]", text)]
    if all(definition(cell, tiles) for cell in cells if len(cell) > 1 and _WORD.search(cell)):
        return False
    could_be_row = _shape(line) == _shape(inner) and (len(cells) > 1 or not _shape(line)[0])
    signs = [_is_empty(following[0]), not could_be_row, len(foreign) >= 3]
    return sum(signs) >= 2


def _leading_prose(lines: list[Line], tiles: Tiles) -> tuple[list[Line], list[Line]]:
    """The lines of words at the start, and all that follows them."""
    prose: list[Line] = []
    end = 0
    for i, line in enumerate(lines[:_MOST_LINES]):
        if _is_empty(line):
            continue
        if not _is_prose(line, lines[i + 1 :], tiles):
            break
        # One empty row sets the words apart. Any more may be the floor of a sheet.
        prose, end = [*prose, line], i + 1 + _is_empty(lines[i + 1])
    return prose, lines[end:]


def without_prose(lines: list[Line], tiles: Tiles, report: Report) -> tuple[list[Line], list[str]]:
    """The lines of the map, and the words: the title first ("" if there is none), then any others."""
    above, lines = _leading_prose(lines, tiles)
    below, backwards = _leading_prose(lines[::-1], tiles)
    words = [] if above else [""]
    for line in [*above, *reversed(below)]:
        words.append(line.text.strip(_PADDING).lstrip("# "))
        role = "the title" if len(words) == 1 else "a description"
        report.note(line.place, "title", f"{quoted(words[-1])} was read as {role}, not as a row.")
    return backwards[::-1], words
