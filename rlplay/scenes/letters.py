"""A level in plain text, for Gymnasium's `ansi` mode."""

from rlplay.scenes.camera import Camera
from rlplay.scenes.diagram import MOST_ACTIONS, MOST_OUTCOMES, outcome_text
from rlplay.scenes.shapes import Moment, headline
from rlplay.worlds.graph import GraphWorld
from rlplay.worlds.grid import GridWorld


def _map(world: GridWorld, state: int, camera: Camera) -> list[str]:
    view = camera.viewport(world, state)
    symbols = [tile.text[:8] or {"wall": "#", "cliff": "C"}.get(tile.kind, ".") for tile in world.tiles]
    width = max(map(len, symbols))
    return [
        " ".join(
            ("@" if s == state else symbols[tile]).rjust(width) for s, tile in zip(states, tiles, strict=True)
        )
        for states, tiles in zip(world.states[view].tolist(), world.cells[view].tolist(), strict=True)
    ]


def _choices(world: GraphWorld, state: int) -> list[str]:
    lines = []
    for action in world.legal[state].nonzero()[0].tolist():
        for outcome in world.model.outcomes(state, action):
            target = world.title(int(world.model.next_state[outcome]))
            lines.append(
                f"  {world.action_names[action]} → {target}  {outcome_text(world, outcome)}".rstrip()
            )
    shown = lines[: MOST_ACTIONS * MOST_OUTCOMES]
    return [f"@ {world.title(state)}", *shown, *["  …"] * (len(shown) < len(lines))]


def in_letters(world: GridWorld | GraphWorld, moment: Moment, camera: Camera) -> str:
    """The agent is `@`. The step that brought it there is on the last line."""
    lines = (
        _map(world, moment.state, camera) if isinstance(world, GridWorld) else _choices(world, moment.state)
    )
    if phrases := headline(world, moment._replace(ended=False), None):
        lines.append(f"({', '.join(phrase.text for phrase in phrases)})")
    return "\n".join(lines) + "\n"
