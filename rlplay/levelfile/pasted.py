"""Maps pasted from code: a Python or JSON list of rows. The text is only matched, never run."""

import re

from rlplay.levelfile.level import Tiles
from rlplay.levelfile.limits import MAX_CELLS, MAX_ROWS, too_many
from rlplay.levelfile.plain import plain_rows
from rlplay.levelfile.report import Place, Report, quoted
from rlplay.levelfile.rows import Line, Row

_STRING = r"""(?:"[^"\n]*+"|'[^'\n]*+')"""
_GAP = r"(?:[\s,]++|\#[^\n]*+)*+"
_OPENING = re.compile(
    rf"""{_GAP}
    (?: [\w."']++ \s*+ (?: :[\w\s\[\],.]*+= | [=:] ) \s*+ )?   # desc =
    (?: (?:np|numpy)\.(?:as)?array\( \s*+ )?
    [\[(] (?= {_GAP} (?: b?["'] | [\[(] ) )""",
    re.VERBOSE,
)
_UNBRACKETED = re.compile(rf"\s*+(?:{_STRING},?[ \t]*+(?:\n\s*+|\Z)){{2,}}+")
_ROW = re.compile(rf"""{_GAP}(?:b?(?P<text>{_STRING})|[\[(](?P<cells>(?:{_STRING}|[^][()"']++)*+)[])])""")
_CELL = re.compile(r"""b?"([^"]*)"|b?'([^']*)'|([^\s,]+)""")
_CLOSING = re.compile(rf"{_GAP}(?:[])]{_GAP})*+(?:dtype=[\w.'\"]++\)|;)?{_GAP}")


def pasted_rows(text: str, tiles: Tiles, report: Report) -> list[Row] | None:
    """None if the text is not such a list."""
    opening = None if "[" in tiles or "(" in tiles else _OPENING.match(text)
    if not opening and not _UNBRACKETED.fullmatch(text):
        return None
    if (count := text.count(",")) > MAX_CELLS + MAX_ROWS:
        report.give_up(Place(1, 1), too_many(count, "cells", MAX_CELLS))

    number, seen, line_start = 1, 0, 0

    def line_at(start: int, end: int) -> Line:
        nonlocal number, seen, line_start
        number += text.count("\n", seen, start)
        line_start = max(line_start, text.rfind("\n", seen, start) + 1)
        seen = start
        return Line(text[start:end], number, start - line_start + 1)

    lines: list[Line] = []
    nested = []
    at = opening.end() if opening else 0
    while row := _ROW.match(text, at):
        at = row.end()
        nested.append(row["text"] is None)
        start, end = row.span("cells") if nested[-1] else (row.start("text") + 1, at - 1)
        lines.append(line_at(start, end))
        if nested[-1] != nested[0]:
            report.give_up(
                lines[-1].place, "this list mixes strings and lists. Write every row the same way."
            )
        if len(lines) > MAX_ROWS:
            report.give_up(lines[-1].place, too_many(None, "rows", MAX_ROWS))
    closing = _CLOSING.match(text, at)
    if closing and closing.end() < len(text):
        rest = line_at(closing.end(), closing.end() + 40)
        report.give_up(
            rest.place,
            f"{quoted(rest.text.splitlines()[0])} is not a row. "
            'Keep only the list, such as ["SFF", "FHG"]; rules go in a TOML level.',
        )
    if not any(nested):
        return plain_rows(lines, tiles, report)
    return [Row(line, list(map("".join, _CELL.findall(line.text)))) for line in lines]
