"""A graph level: any finite decision process, one row an outcome."""

import math
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from rlplay.errors import suggest
from rlplay.levelfile.fields import (
    ABOUT,
    ANYTHING,
    CHANCE,
    GAMMA,
    NAME,
    REWARD,
    SPREAD,
    STEPS,
    read_table,
    read_value,
)
from rlplay.levelfile.limits import MAX_PAIRS, too_many
from rlplay.levelfile.report import TOP, quoted
from rlplay.levelfile.toml_text import Key, TomlText
from rlplay.text import one_line, printable
from rlplay.worlds.graph import ONLY_ACTION, GraphWorld
from rlplay.worlds.model import Model

_LEVEL = {
    **ABOUT,
    "gamma": GAMMA,
    "max_steps": STEPS,
    "start": ANYTHING,
    "terminal": ANYTHING,
    "transitions": ANYTHING,
}
_ROW = {"from": NAME, "action": NAME, "to": NAME, "p": CHANCE, "reward": REWARD, "reward_sd": SPREAD}
_EXAMPLE = '{ from = "home", action = "walk", to = "park", reward = -2 }'
_ROUNDING = 1e-5  # lets three times 0.333333 pass, but not three times 0.33


class Transition(NamedTuple):
    key: Key
    source: str
    action: str | None
    target: str
    chance: float  # NaN where the file's was refused
    reward: float
    reward_sd: float


def _transitions(file: TomlText, rows: Any) -> list[Transition]:
    if not isinstance(rows, list) or not rows:
        file.report.give_up(
            file.place(("transitions",)), f"transitions must be a list of rows, like [{_EXAMPLE}]."
        )
    transitions = []
    for index, table in enumerate(rows):
        key = ("transitions", index)
        row = read_table(file, key, table, _ROW)
        for end in ("from", "to"):
            if isinstance(table, dict) and end not in table:
                file.fault(key, f"this row has no '{end}'. Write it like {_EXAMPLE}.")
        if "from" in row and "to" in row:
            chance = row.get("p", math.nan if "p" in table else 1.0)
            rewards = row.get("reward", 0.0), row.get("reward_sd", 0.0)
            transitions.append(Transition(key, row["from"], row.get("action"), row["to"], chance, *rewards))
    return transitions


def _check_sum(file: TomlText, key: Key, what: str, chances: Collection[float]) -> None:
    if abs((total := math.fsum(chances)) - 1) > _ROUNDING:
        file.fault(
            key, f'the probabilities of {what} sum to {total:.6g}. Make them sum to 1; "1/3" is allowed.'
        )


def _state(file: TomlText, key: Key, value: Any, states: Collection[str]) -> str | None:
    name: str | None = read_value(file, key, value, NAME)
    if name is None or name in states:
        return name
    if not file.report.full:
        file.fault(
            key, f"no transition has the state {quoted(name)}. {suggest(name[:50], list(states)[:30])}"
        )
    return None


def _terminal(file: TomlText, given: Any, states: Collection[str]) -> set[str]:
    names = given if isinstance(given, list) else [given]
    found = (_state(file, ("terminal", index), name, states) for index, name in enumerate(names))
    return {name for name in found if name is not None}


def _start(file: TomlText, given: Any, states: Collection[str], active: Collection[str]) -> dict[str, float]:
    if given is None or given in ([], {}):
        file.fault(("start",), 'there is no start. Name the first state, e.g. start = "home".')
        return {}
    entries: list[tuple[Key, Any, Any]]
    if isinstance(given, dict):
        entries = [
            (("start", name), name, read_value(file, ("start", name), p, CHANCE)) for name, p in given.items()
        ]
        _check_sum(file, ("start",), "the start", [math.nan if p is None else p for _, _, p in entries])
    else:
        names = given if isinstance(given, list) else [given]
        entries = [(("start", index), name, 1 / len(names)) for index, name in enumerate(names)]
    start: dict[str, float] = defaultdict(float)
    for key, value, chance in entries:
        if (name := _state(file, key, value, states)) is not None and chance:
            start[name] += chance
            if name not in active:
                file.fault(
                    key, f"the start {quoted(name)} is terminal. Start in a state that has transitions."
                )
    return start


def _choices(
    file: TomlText, rows: list[Transition], terminal: set[str]
) -> dict[tuple[str, str], list[Transition]]:
    """The rows of each state and action."""
    deciding = {row.source for row in rows if row.action is not None}
    choices = defaultdict(list)
    for row in rows:
        if row.source in terminal:
            # Textbooks often write an ending as a state that loops on itself for nothing.
            if row.target != row.source or row.reward or row.reward_sd:
                message = "is terminal, so nothing follows it. Remove this row, or take it out of terminal."
                file.fault(row.key, f"{quoted(row.source)} {message}")
        elif row.action is None and row.source in deciding:
            file.fault(row.key, f"this row has no action, but others from {quoted(row.source)} do. Add one.")
        else:
            choices[row.source, row.action or ONLY_ACTION].append(row)
    for (source, action), group in choices.items():
        what = f"{quoted(action)} in {quoted(source)}" if group[0].action else f"leaving {quoted(source)}"
        _check_sum(file, group[0].key, what, [row.chance for row in group])
    return choices


def _model(
    choices: dict[tuple[str, str], list[Transition]],
    start: dict[str, float],
    states: dict[str, int],
    actions: dict[str, int],
) -> Model:
    outcomes = [
        (
            states[source] * len(actions) + actions[action],
            states[row.target],
            row.chance,
            row.reward,
            row.reward_sd,
        )
        for (source, action), group in choices.items()
        for row in group
        if row.chance
    ]
    outcomes.sort(key=lambda outcome: outcome[0])
    pair, next_state, chance, reward, spread = map(np.array, zip(*outcomes, strict=True))
    active = np.zeros(len(states), np.bool_)
    active[pair // len(actions)] = True
    begins = np.array([start.get(name, 0.0) for name in states])
    return Model(
        n_states=len(states),
        n_actions=len(actions),
        pair=pair,
        probability=chance / np.bincount(pair, chance)[pair],
        next_state=next_state,
        reward=reward,
        terminated=~active[next_state],
        slipped=np.zeros(len(pair), np.bool_),
        start=begins / begins.sum(),
        reward_sd=spread if spread.any() else None,
    )


def read_toml_graph(file: TomlText) -> GraphWorld:
    if "map" in file.values:
        file.report.give_up(file.place(("map",)), "a level has a map or transitions, not both. Remove one.")
    values = read_table(file, (), file.values, _LEVEL)
    rows = _transitions(file, values["transitions"])
    if len(rows) < len(values["transitions"]):
        file.report.stop_if_faulty()  # sums and dead ends would only echo the missing rows
    sources = dict.fromkeys(row.source for row in rows)
    states = {name: i for i, name in enumerate(sources | dict.fromkeys(row.target for row in rows))}
    terminal = _terminal(file, values.get("terminal", []), states)
    start = _start(file, values.get("start"), states, sources.keys() - terminal)
    choices = _choices(file, rows, terminal)

    # Where the author lists the endings, any other dead end is most likely a misspelt name.
    dead_ends = {
        row.target: row for row in reversed(rows) if row.target not in sources and row.target not in terminal
    }
    for name, row in dead_ends.items():
        if "terminal" in values and not file.report.full:
            cure = suggest(name[:50], [*terminal, *sources][:30])
            file.fault((*row.key, "to"), f"{quoted(name)} has no transitions and is not in terminal. {cure}")
    if "terminal" not in values and len(dead_ends) > 1:
        names = ", ".join(map(quoted, list(dead_ends)[:5]))
        message = (
            f"states without transitions end the episode: {names}. List them in terminal to catch typos."
        )
        file.report.note(TOP, "implied-endings", message)
    actions = {name: i for i, name in enumerate(dict.fromkeys(action for _, action in choices))}
    if (count := len(states) * len(actions)) > MAX_PAIRS:
        file.fault(("transitions",), too_many(count, "pairs of a state and an action", MAX_PAIRS))
    file.report.stop_if_faulty()

    return GraphWorld(
        name=one_line(values.get("name", "").strip() or PurePath(file.report.filename).stem),
        description=printable(values.get("description", "").strip()),
        gamma=values.get("gamma", 1.0),
        max_steps=values.get("max_steps"),
        names=tuple(states),
        actions=tuple(actions),
        model=_model(choices, start, states, actions),
    )
