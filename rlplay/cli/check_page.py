"""What `rlplay check` prints for a person."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from rlplay.study.finding_report import print_findings
from rlplay.study.inspection import Inspection
from rlplay.study.playtest import Playtest
from rlplay.text import counted, number, one_line
from rlplay.worlds.graph import GraphWorld
from rlplay.worlds.grid import GridWorld, Tile
from rlplay.worlds.solver import Solution

MOST_ROWS = 30
MOST_TILES = 12

_FORMATS = {
    "toml": "a TOML grid",
    "graph": "a graph level",
    "text": "a text grid",
    "sheet": "a sheet",
    "list": "a list of rows",
    "gymnasium": "a Gymnasium task",
}
_STYLES = {"floor": "dim", "start": "bold yellow", "goal": "bold green", "hole": "bold red", "cliff": "red"}


def print_page(inspection: Inspection) -> None:
    console, world = Console(highlight=False, markup=False, emoji=False), inspection.world
    states = "continuous states" if world.kind == "continuous" else counted(world.n_states, "state")
    facts = f"{_FORMATS[inspection.format]}, {states}, {counted(len(world.actions), 'action')}"
    console.print(Text.assemble((world.name, "bold"), ": ", facts))
    if world.description:
        console.print(Text(world.description, "dim"), width=min(console.width, 100))
    for part in (*_pictures(inspection, console.width - 2), _facts(inspection)):
        console.print(Padding(part, (1, 0, 0, 2), expand=False))
    console.print()
    print_findings(console, inspection.findings)
    if not inspection.findings:
        console.print(Text("No faults found.", "green"))


def _pictures(inspection: Inspection, width: int) -> Iterator[RenderableType]:
    world, solution = inspection.world, inspection.solution
    if isinstance(world, GraphWorld) and solution:
        yield _transitions(world, solution)
    if not isinstance(world, GridWorld):
        return
    maps = {"Map": _map(world, None, width)}
    if solution:
        maps["Best actions"] = _map(world, solution, width)
    for step, later in world.changes[:4]:
        if isinstance(later, GridWorld):
            maps[f"From step {step:,}"] = _map(later, None, width)
    blocks = [Text.assemble((f"{title}\n", "bold"), picture) for title, picture in maps.items()]
    abreast = max(1, (width + 4) // (4 + max(map(cell_len, blocks[0].plain.split("\n")))))
    for first in range(0, len(blocks), abreast):
        row = Table.grid(padding=(0, 4, 0, 0))
        row.add_row(*blocks[first : first + abreast])
        yield row


def _symbol(tile: Tile) -> str:
    return tile.text[:8] or {"wall": "#", "cliff": "C"}.get(tile.kind, ".")


def _map(world: GridWorld, solution: Solution | None, width: int) -> Text:
    """The top left of the map; with a solution, an arrow in each cell that has a best move."""
    size = max(cell_len(_symbol(tile)) for tile in world.tiles) + 1
    cells = world.cells[:MOST_ROWS, : max(1, width // size)]
    symbols, text = world.action_symbols, Text(no_wrap=True)
    for (row, column), index in np.ndenumerate(cells):
        tile, state = world.tiles[int(index)], world.states[row, column]
        symbol, style = _symbol(tile), tile.colour or _STYLES.get(tile.kind, "")
        moves = tile.kind in ("floor", "start") and not world.terminal[state]
        if solution and moves and np.isfinite(solution.v[state]):
            best = solution.best[state]
            symbol = "*" if np.array_equal(best, world.legal[state]) else symbols[best.argmax()]
            style = "cyan" if style == "dim" else style
        text.append("\n" if row and not column else " " if column else "")
        text.append(" " * (size - 1 - cell_len(symbol)) + symbol, style)
    if world.wind and not solution:
        wind = " ".join(f"{push:>{size - 1}}" for push in world.wind[: cells.shape[1]])
        text.append(f"\n{wind}" if any(world.wind) and len(wind) < size * cells.shape[1] else "", "cyan")
    if solution and "*" in text.plain:
        text.append("\n* any", "dim")
    if cells.shape != world.cells.shape:
        text.append("\n(the top left of {:,}×{:,})".format(*world.cells.shape), "dim")
    return text


def _transitions(world: GraphWorld, solution: Solution) -> Table:
    model, actions = world.model, world.action_names
    table = Table("From", "Value", "Action", "Chance", "To", "Reward", box=None, pad_edge=False)
    for column in (1, 3, 5):
        table.columns[column].justify = "right"
    shown = (-1, -1)
    for outcome, pair in enumerate(model.pair[:MOST_ROWS].tolist()):
        state, action = divmod(pair, model.n_actions)
        best = solution.best[state, action] and not np.array_equal(solution.best[state], world.legal[state])
        spread = 0.0 if model.reward_sd is None else model.reward_sd[outcome]
        table.add_row(
            Text(world.title(state) if state != shown[0] else "", "yellow"),
            Text(number(solution.v[state]) if state != shown[0] else ""),
            Text(actions[action] + " (best)" * bool(best) if (state, action) != shown else "", "blue"),
            Text(number(model.probability[outcome])),
            Text(world.title(int(model.next_state[outcome])) + " (end)" * bool(model.terminated[outcome])),
            Text(number(model.reward[outcome]) + (f" ± {number(spread)}" if spread else "")),
        )
        shown = (state, action)
    if len(model.pair) > MOST_ROWS:
        table.add_row(Text(f"and {len(model.pair) - MOST_ROWS:,} more", "dim"))
    return table


def _setting(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        value = " ".join(map(str, value))
    text = number(value) if isinstance(value, float) else one_line(str(value))
    return f"{name} {text[:60]}{'…' * (len(text) > 60)}"


def _tile(rule: dict[str, Any]) -> str:
    parts = [rule["kind"]]
    if "jump" in rule:
        parts.append(f"jumps to {one_line(rule['jump'])}")
    if "reward" in rule:
        parts.append(f"pays {number(rule['reward'])}")
    if "slip" in rule:
        parts.append(f"slip {number(rule['slip'])}")
    if rule["ends"] or rule["kind"] == "cliff":
        parts.append("ends" if rule["ends"] else "back to the start")
    return ", ".join(parts)


def _facts(inspection: Inspection) -> Table:
    rules = dict(inspection.rules)
    family, tiles = rules.pop("family", None), rules.pop("tiles", {})
    assumed, changes = rules.pop("assumed", []), rules.pop("changes", [])
    settings = {name: _setting(name, value) for name, value in rules.items() if value not in (None, ())}
    legend = [f"{one_line(symbol).strip() or '(blank)'}  {_tile(rule)}" for symbol, rule in tiles.items()]
    facts = {
        "Family": family,
        "Rules": ", ".join(text for name, text in settings.items() if name not in assumed),
        "Assumed": ", ".join(text for name, text in settings.items() if name in assumed),
        "Tiles": "\n".join(legend if len(legend) <= MOST_TILES else [*legend[:MOST_TILES], "and more"]),
        "Changes": "\n".join(_changes(inspection.rules, changes[:MOST_TILES])),
    }
    if inspection.solution:
        limit = ", without the time limit" if inspection.world.max_steps else ""
        facts["Optimal value"] = f"{number(inspection.solution.start_value, 6)} from the start{limit}"
    elif inspection.world.model:
        facts["Optimal value"] = "slow to find in a world this large; rlplay solve will work it out"
    facts["Random play"] = _played(inspection.played)
    table = Table.grid(padding=(0, 2, 0, 0))
    for name, fact in facts.items():
        if fact:
            table.add_row(Text(name, "bold"), Text(fact))
    return table


def _played(played: Playtest) -> str:
    if played.mean_return is None:
        return f"no episode ended in {counted(played.steps, 'step')}"
    late = f" ({played.cut_off:,} out of time)" if played.cut_off else ""
    episodes = f"{counted(played.episodes, 'episode')}{late} in {counted(played.steps, 'step')}"
    return f"{episodes}, mean return {number(played.mean_return)}"


def _changes(before: dict[str, Any], changes: list[dict[str, Any]]) -> Iterator[str]:
    for after in changes:
        rules = (name for name in after if name not in ("step", "tiles") and after[name] != before[name])
        parts = [_setting(name, after[name]) for name in rules]
        parts += [
            f"{one_line(symbol)} {_tile(rule)}"
            for symbol, rule in after["tiles"].items()
            if rule != before["tiles"].get(symbol)
        ]
        yield f"step {after['step']:,}: {'; '.join(parts) or 'the map alone'}"
        before = after
