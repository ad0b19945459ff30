"""Errors that are the user's to fix, shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Bad input. The message gives place, cause and cure, one line for each fault."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The cure for a name that does not exist: the nearest one, or else all of them."""
    names = {name.lower(): name for name in known}
    if nearest := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{names[nearest[0]]}'?"
    return f"Choose from: {', '.join(names.values())}."
