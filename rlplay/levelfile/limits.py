"""How large a level may be. Past any of these, it is refused before the costly work begins."""

from rlplay.errors import UserError
from rlplay.worlds.world import MAX_STATES

MAX_BYTES = 16 * 2**20
MAX_CELLS = 4 * MAX_STATES  # walls included
MAX_ROWS = 100_000
MAX_SYMBOLS = 10_000  # different tiles and payoffs on one map
MAX_CHANGES = 1000
MAX_OUTCOMES = 30 * MAX_STATES  # enough for the largest map with nine moves and slip
MAX_PAIRS = 10 * MAX_STATES  # states times actions, the size of a Q table
MAX_REWARD = 1e100  # leaves room to sum and square returns without overflow


class TooLarge(UserError):
    """A level past one of the limits. The message has no place yet."""


def too_many(count: int | None, noun: str, limit: int) -> str:
    """`count` is None where counting stopped at the limit."""
    found = "" if count is None else f", with {count:,}"
    return f"past the limit of {limit:,} {noun}{found}. Make the level smaller."
