"""A user's class as an agent that the loop can run, checkpoint and compile.

The agent is a NamedTuple of parts, like any built-in one. For each call it makes a view of itself, which
has the user's methods and is what they know as `self`.
"""

from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.own.faults import Misuse
from rlplay.agents.own.reading import Code
from rlplay.agents.own.table import Table
from rlplay.arrays import Floats32
from rlplay.compilable import compilable
from rlplay.events import NONE, Choice, Now, Transition
from rlplay.parts.values import ILLEGAL, ActionValues

CELL = "_cell"  # ends the name of the one-element array behind a remembered number
SUPPLIED = {
    "q": "Table(self.q, self.q.updates, self.q.actions, self.q.values.shape, self.gamma, t, now)",
    "alpha": "q.step_size(t.state, t.action)",
    "epsilon": "self.policy.epsilon.at(now.step)",
    "chance": "self.policy.chance",
}


class Compiled(NamedTuple):
    """Stored machine code names its agent's class, and loading it needs only that the name exists."""


def as_choice(chosen: Any, values: ActionValues) -> Choice:
    if isinstance(chosen, Choice):
        return chosen
    if not isinstance(chosen, int | np.integer):
        raise Misuse(
            f"act returned {chosen!r}. Return an action's number, or what self.policy.choose returns."
        )
    return bare_choice(int(chosen), values)


@compilable
def bare_choice(action: int, values: ActionValues) -> Choice:
    """With nothing else to go by, an action explores if it is not among the best."""
    explores = 0 <= action < len(values.actions) and values.of(action) < values.best()
    return Choice(action, -1.0 if explores else 0.0, 0.0, 0, False)


def act(self: Any, state: int, observation: Floats32, now: Now) -> Choice:
    values = self.q.at(state)
    if not now.learning:
        return self.policy.choose(values, now)  # type: ignore[no-any-return]
    nothing = Transition(NONE, state, 0, 0.0, state, False, False, observation, observation)
    choice = as_choice(self.own_view(nothing, now).act(state, observation, now), values)
    if now.driven != NONE:
        return Choice(now.driven, 0.0, 0.0, 0, True)
    if not 0 <= choice.action < len(values.actions):
        raise Misuse("act returned an action that does not exist. They count from 0 to self.q.shape[1] - 1.")
    if values.of(choice.action) == ILLEGAL and self.q.updates[state, choice.action] == 0:
        raise Misuse(
            "act returned an action that is illegal in this state. Such actions have the value -inf."
        )
    return choice


def learn(self: Any, t: Transition, now: Now) -> None:
    self.own_view(t, now).learn(t, now)


def usual_act(self: Any, state: int, observation: Floats32, now: Now) -> Any:
    return self.policy.keep_promise(self.q.at(state), now)


class Layout(NamedTuple):
    code: Code
    fields: tuple[str, ...]
    cells: tuple[str, ...]  # the fields that hold a remembered number

    @property
    def seen(self) -> dict[str, str]:
        """The view's fields, each with the expression for it."""
        own = {name + CELL * (name in self.cells): f"self.{name}" for name in self.fields}
        return {**SUPPLIED, **own, "q": "q"}

    @property
    def view_source(self) -> str:
        arguments = ", ".join(self.seen.values())
        return f"def own_view(self, t, now):\n    q = {SUPPLIED['q']}\n    return View({arguments})\n"


def agent_class(own_class: type, layout: Layout) -> Any:
    name = own_class.__name__
    members: dict[str, Any] = {method: code.function for method, code in layout.code.methods.items()}
    members |= {cell: property(_recall(cell)) for cell in layout.cells}
    members |= {"__setattr__": _remember, "__init__": object.__init__}
    view = type(name, (tuple_class(name, tuple(layout.seen), {}), own_class), members)
    scope: dict[str, Any] = {"Table": Table, "View": view}
    exec(compile(layout.view_source, "<rlplay>", "exec"), scope)
    own = {"act": act, "learn": learn, "own_view": scope["own_view"], "own_layout": layout}
    return tuple_class(name, layout.fields, own)


def tuple_class(name: str, fields: tuple[str, ...], members: dict[str, Any]) -> Any:
    made = namedtuple(name, fields)  # type: ignore[misc]
    for member, value in members.items():
        setattr(made, member, value)
    return made


def _recall(name: str) -> Any:
    return lambda self: getattr(self, name + CELL).item()


def _remember(self: Any, name: str, value: Any) -> None:
    cell, held = getattr(self, name + CELL, None), getattr(self, name, None)
    if cell is not None:
        if isinstance(value, int | float | np.number | np.bool_):
            cell[0] = value
            if cell.item() == value or value != value:
                return
        raise Misuse(
            f"self.{name} starts as {type(held).__name__}, and cannot hold {value!r}. "
            "It holds one number: for fractions start it as 0.0, and for none use -1."
        )
    if not isinstance(held, np.ndarray):
        raise Misuse(
            f"self.{name} cannot be assigned to. Give it a starting value in the class: {name} = 0.0"
        )
    held[...] = value
