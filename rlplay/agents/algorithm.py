"""What an algorithm's file declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from rlplay.agents.defaults import table_steps
from rlplay.arrays import Floats32
from rlplay.errors import UserError, suggest
from rlplay.events import Choice, Now, Transition
from rlplay.parts.settings import SETTINGS, Setting, Settings, written
from rlplay.worlds.world import World


class Agent(Protocol):
    """A `@compilable` NamedTuple of settings and parts.

    Panes look for parts by field name: `q` (a QTable or QNetwork), `buffer` (kept for replay), `episode`
    (kept until the episode's end) and `loss`.
    """

    def act(self, state: int, observation: Floats32, now: Now) -> Choice: ...

    def learn(self, t: Transition, now: Now) -> None: ...


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str  # one line
    source: str  # where to read about it
    pseudocode: tuple[tuple[int, str], ...]  # each line with its beat
    target: str  # what the formula calls the target...
    bootstrap: str  # ...and the term after γ
    defaults: Callable[[World], Mapping[str, Any]]  # also says which settings there are
    build: Callable[[World, Settings, int], Agent]  # from world, settings and seed
    most_events: Callable[[Settings], int] = lambda settings: 4  # in any one step
    default_steps: Callable[[World], int] = table_steps  # how long the defaults need to learn a world
    own_settings: Mapping[str, Setting] = field(default_factory=dict)  # those that no other algorithm knows

    def settings(self, world: World, given: Mapping[str, Any]) -> Settings:
        """Every setting's value: the given ones, checked, and defaults for the rest."""
        defaults = {"gamma": world.gamma, **self.defaults(world)}
        defaults.setdefault("max_steps", world.max_steps or generous_time_limit(world))
        if world.bins:
            defaults.setdefault("bins", world.bins)
        settings, faults = {}, []
        for name, value in {**defaults, **given}.items():
            try:
                if name not in defaults:
                    raise UserError(self._unknown(name, world, defaults))
                settings[name] = (self.own_settings.get(name) or SETTINGS[name]).read(written(value))
            except UserError as fault:
                faults.append(str(fault))
        if faults:
            raise UserError("\n".join(faults))
        return settings

    def _unknown(self, name: str, world: World, known: Mapping[str, Any]) -> str:
        if name in SETTINGS:
            return f"{name}: {self.name} on {world.name} has no such setting. It has: {', '.join(known)}."
        return f"{name}: no such setting. {suggest(name, known)}"


def generous_time_limit(world: World) -> int:
    """Long enough that a random walk usually finishes first."""
    return 10_000 if world.foreign else min(max(10_000, 20 * world.n_states), 1_000_000)
