"""A TOML file's values, and where in the file each one is written."""

import re
import tomllib
from bisect import bisect_right
from functools import cached_property
from typing import Any

from rlplay.levelfile.report import TOP, Place, Report

Key = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""
    \#[^\n]*
    | "{3} (?:[^"\\]++|\\.|"(?!""))*+ "{3,5} | '{3} .*? '{3,5}
    | " (?:[^"\\]++|\\.)*+ " | '[^']*+'
    | [][{},=.] | [^][{},=.\s"'\#]++
    """,
    re.VERBOSE | re.DOTALL,
)
_BIG_MAP = re.compile(r'''^([ \t]*map[ \t]*=[ \t]*)"""([^"'\\]{100000,}+)"""(?!")''', re.MULTILINE)
# tomllib takes time and memory that grow with the square of a key's depth.
_DEEP_KEY = re.compile(r"""^[ \t\[]*+(?:[\w"'-]++ *+\. *+){100}[^\n=\]]*+[=\]]""", re.MULTILINE)
_HINTS = (
    (r"[“”‘’]", "Use straight quotes."),
    (r"=\s*[-+]?\d+,\d", "Write decimals with a point."),
    (r"=\s*[-+]?\.\d", "Write a digit before the point, as in 0.5."),
    (r"=\s*\d+/\d", 'Put a fraction in quotes, as in "2/3".'),
    (r"=\s*[−–]", "Use a plain hyphen as the minus sign."),
    (r"=\s*(True|False)", "Write true and false in lower case."),
    (r"=\s*(?!true|false)[A-Za-z]", "Put text in quotes."),
    (r"^\s*\[tiles\.[^\w\"']", 'Put the symbol in quotes, as in [tiles."*"].'),
    (r"\\", "For a backslash in a map, put the map between ''' and '''."),
    (r"^[^=\[{]*$", 'Write a rule as key = value, and a map between map = """ and """.'),
)


class TomlText:
    def __init__(self, text: str, report: Report) -> None:
        self.text = text
        self.report = report
        if deep := _DEEP_KEY.search(text):
            report.give_up(self._place(deep.start()), "this key has over 100 parts. Shorten it.")
        try:
            # tomllib scans a literal string at once, but any other a character at a time.
            self.values: dict[str, Any] = tomllib.loads(_BIG_MAP.sub(r"\1'''\2'''", text))
        except tomllib.TOMLDecodeError as error:
            self._refuse(str(error))
        except (RecursionError, ValueError):
            report.give_up(TOP, "not valid TOML: a value is too long or too deeply nested. Simplify it.")

    def _refuse(self, error: str) -> None:
        cause, _, where = error.rpartition(" (at ")
        if numbers := re.findall(r"\d+", where):
            place = Place(*map(int, numbers))
            line = self.text[self._line_starts[place.line - 1] :][:1000].partition("\n")[0]
            cure = next((hint for sign, hint in _HINTS if re.search(sign, line)), "Correct this line.")
        else:
            place, cure = self._place(len(self.text.rstrip())), "Close every quote and bracket."
        if cause.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
            cause, cure = "this key is given twice", "Keep one."
        self.report.give_up(place, f"not valid TOML: {cause[:1].lower()}{cause[1:100]}. {cure}")

    def fault(self, key: Key, message: str) -> None:
        if not self.report.full:
            self.report.fault(self.place(key), message)

    def has(self, key: Key) -> bool:
        return key in self._offsets

    def place(self, key: Key) -> Place:
        """Where a key is written, or else the nearest table around it."""
        while key and key not in self._offsets:
            key = key[:-1]
        return self._place(self._offsets[key][0]) if key else TOP

    def place_in_string(self, key: Key, inner: Place) -> Place:
        """From a place in a string's value to its place in the file."""
        if key not in self._offsets:
            return self.place(key)
        offset = self._offsets[key][1]
        line, column = self._place(offset)
        if not self.text.startswith(('"""', "'''"), offset):
            return Place(line, column + inner.column if inner.line == 1 else column)
        if self.text.startswith("\n", offset + 3):
            return Place(line + inner.line, inner.column)
        return Place(line + inner.line - 1, inner.column + (column + 2 if inner.line == 1 else 0))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def _place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        return Place(line, offset - self._line_starts[line - 1] + 1)

    @cached_property
    def _offsets(self) -> dict[Key, tuple[int, int]]:
        return _Locator(self.text).offsets


class _Locator:
    """Finds where each key and its value begin in valid TOML, which tomllib does not tell."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.offsets: dict[Key, tuple[int, int]] = {}
        self.end = 0
        self._advance()
        table: Key = ()
        lengths: dict[Key, int] = {}  # of the arrays of tables so far
        while self.token:
            if self.token != "[":
                self._pair(table)
                continue
            start, is_array = self.start, text.startswith("[[", self.start)
            self._advance(1 + is_array)
            table = ()
            for name in self._names():
                table = (*table, lengths[table] - 1, name) if table in lengths else (*table, name)
                self.offsets.setdefault(table, (start, start))
            if is_array:
                lengths[table] = lengths.get(table, 0) + 1
                table = (*table, lengths[table] - 1)
                self.offsets[table] = (start, start)
            self._advance(1 + is_array)

    def _advance(self, count: int = 1) -> None:
        while count:
            match = _TOKEN.search(self.text, self.end)
            self.token, self.start = (match[0], match.start()) if match else ("", len(self.text))
            self.end = self.start + len(self.token)
            count -= not self.token.startswith("#")

    def _names(self) -> list[str]:
        names = []
        while self.token not in ("=", "]", ""):
            if self.token != ".":
                names.append(self.token[1:-1] if self.token[0] in "\"'" else self.token)
            self._advance()
        return names

    def _pair(self, key: Key) -> None:
        start = self.start
        for name in self._names():
            key = (*key, name)
            self.offsets.setdefault(key, (start, start))
        self._advance()
        self._value(key, start)

    def _value(self, key: Key, start: int) -> None:
        self.offsets[key] = (start, self.start)
        opener, index = self.token, 0
        if opener not in ("[", "{") and opener[:1] not in "\"'":
            # A number or a date may hold dots and spaces.
            scalar = re.compile(r"[^]},#\n]*").match(self.text, self.start)
            self.end = max(self.end, scalar.end() if scalar else 0)
        self._advance()
        if opener in ("[", "{"):
            while self.token not in ("]", "}", ""):
                if self.token == ",":
                    self._advance()
                elif opener == "{":
                    self._pair(key)
                else:
                    self._value((*key, index), self.start)
                    index += 1
            self._advance()
