"""Rules and tiles as they are typed into a form, held to the same limits as in a file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from rlplay.errors import UserError
from rlplay.levelfile.fields import COLOURS, REWARD, Field
from rlplay.levelfile.report import quoted


def spelling(name: str, value: Any) -> Any:
    """A value as a person would write it in TOML: -1 for -1.0, "2/3", "orange"."""
    if name == "colour":
        return next((colour for colour, code in COLOURS.items() if code == value), value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    if name == "slip" and len(repr(value)) > 10:
        fraction = Fraction(value).limit_denominator(100)
        return str(fraction) if float(fraction) == value else value
    return list(value) if isinstance(value, tuple) else value


def as_typed(name: str, value: Any) -> str:
    value = spelling(name, value)
    if isinstance(value, list):
        return " ".join(map(str, value)) or "none"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _literal(name: str, text: str) -> Any:
    if name == "jump":
        return text
    if name == "wind":
        return [] if text == "none" else [_literal("", word) for word in re.findall(r"[^][,\s]+", text)]
    for number in (int, float):
        with suppress(ValueError):
            return number(text.replace("−", "-"))
    return {"true": True, "false": False}.get(text.lower(), text)


def read_typed(texts: Mapping[str, str], fields: Mapping[str, Field]) -> dict[str, Any]:
    """The values of the fields that aren't blank. Raises `UserError` with a line for each bad one."""
    values, faults = {}, []
    for name, field in fields.items():
        if text := texts.get(name, "").strip():
            try:
                values[name] = field.convert(_literal(name, text))
            except (ValueError, OverflowError):
                wanted = field.wanted.replace('"', "").replace(" in quotes", "")
                faults.append(f"{name} cannot be {quoted(text)}. Write {wanted}.")
    if faults:
        raise UserError("\n".join(faults))
    return values


def payoff_symbol(text: str) -> str:
    """Always with a sign, since a bare digit may be the name of a tile."""
    values = read_typed({"A payoff": text}, {"A payoff": REWARD})
    if not values:
        raise UserError("Write a number, such as 10 or -0.5.")
    return f"{spelling('reward', values['A payoff']):+}"


def size_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})(?:\s*[x×X*\s]\s*(\d{1,9}))?", text.strip())
    if not match:
        raise UserError(f"{quoted(text)} is not a size. Write rows x columns, such as 6x9.")
    return int(match[1]), int(match[2] or match[1])
