"""A table world whose states and actions have names of their own."""

from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase

from rlplay.text import one_line
from rlplay.worlds.model import Model
from rlplay.worlds.table import TableWorld

ONLY_ACTION = "next"  # of a state in which there is nothing to choose


@dataclass(eq=False, kw_only=True)
class GraphWorld(TableWorld):
    name: str
    gamma: float
    model: Model
    names: tuple[str, ...]  # of the states, as written
    actions: tuple[str, ...]  # of all states together; `legal` says which each one has
    description: str = ""
    max_steps: int | None = None

    def __post_init__(self) -> None:
        self.kind = "graph"
        self.n_states = self.model.n_states

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(map(one_line, self.actions))

    @property
    def action_symbols(self) -> tuple[str, ...]:
        return self._symbols

    @cached_property
    def _symbols(self) -> tuple[str, ...]:
        """The first letter or digit of each name that no earlier action has taken."""
        taken: list[str] = []
        used: set[str] = set()
        for name in self.actions:
            candidates = (c for c in name + ascii_lowercase if c.isascii() and c.isalnum() and c not in used)
            taken.append("→" if self.actions == (ONLY_ACTION,) else next(candidates, "?"))
            used.add(taken[-1])
        return tuple(taken)

    def label(self, state: int) -> str:
        return self.names[state]

    def title(self, state: int) -> str:
        return one_line(self.names[state])
