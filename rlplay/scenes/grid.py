"""A map, with each cell cut into one wedge for each move."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rlplay.arrays import Floats, Ints
from rlplay.levelfile.movement import MOVES
from rlplay.scenes.heat import Heat, best_of
from rlplay.scenes.palette import DARK, Palette, blend
from rlplay.scenes.shapes import Box, Circle, Label, Point, Polygon, Scene, Shape, Stroke, placed
from rlplay.text import fitted
from rlplay.worlds.grid import Tile

Cell = tuple[int, int]  # row, column

_HALF = 0.48  # of a cell's side; the rest is the gap between cells
_MOST_NUMBERED = (9, 14)  # rows and columns; past them, arrows take the numbers' room
_AGENT_INK = DARK.background


class GridPart(NamedTuple):
    """The part of a map that is in view. Cells count from its own top left."""

    tiles: dict[int, Tile]
    cells: Ints  # [row, column]: a key of `tiles`
    actions: tuple[str, ...]
    q: Floats  # [row, column, action]; NaN where illegal or not yet learned
    wind: Sequence[int]
    agent: Cell
    trail: Sequence[Cell]  # up to the agent, and perhaps from outside the view


def _wedge(move: str, diagonals: bool) -> list[Point]:
    down, right = MOVES[move]
    side = _HALF * (math.tan(math.pi / 8) if diagonals else 1)
    if down and right:
        return [(x * right, -y * down) for x, y in ((0, 0), (_HALF, side), (_HALF, _HALF), (side, _HALF))]
    return placed([(0, 0), (_HALF, side), (_HALF, -side)], (0, 0), math.atan2(-down, right))


_WEDGES = {(move, diagonals): _wedge(move, diagonals) for move in MOVES for diagonals in (False, True)}


def _square(middle: Point, half: float, colour: str) -> Box:
    return Box(middle[0] - half, middle[1] - half, middle[0] + half, middle[1] + half, colour)


def _middle(cell: Cell) -> Point:
    return cell[1] + 0.5, -cell[0] - 0.5


def _hue(tile: Tile, palette: Palette) -> str | None:
    return tile.colour or {"goal": palette.good, "hole": palette.bad, "cliff": palette.bad}.get(tile.kind)


def _ground(tile: Tile, middle: Point, palette: Palette) -> Iterator[Shape]:
    if tile.kind == "wall":
        yield _square(middle, 0.5, tile.colour or palette.wall)
        return
    hue = _hue(tile, palette)
    yield _square(middle, _HALF, blend(palette.background, hue, 0.25) if hue else palette.panel)
    if hue and tile.kind == "cliff":
        for height in (-0.2, 0, 0.2):
            zigzag = [(0.16 * index, height + 0.05 * (-1) ** index) for index in range(-2, 3)]
            yield Stroke(placed(zigzag, middle), blend(palette.background, hue, 0.6), 0.03)


def _values(q: dict[str, float], middle: Point, heat: Heat, palette: Palette) -> Iterator[Shape]:
    diagonals = "up-right" in q
    for action, value in q.items():
        colour = heat.colour(value, palette)
        if action == "exit":
            yield _square(middle, _HALF, colour)
        elif action == "stay":
            yield from (Circle(middle, 0.19, "background"), Circle(middle, 0.18, colour))
        else:
            wedge = placed(_WEDGES[action, diagonals], middle)
            yield Polygon(wedge, colour)
            yield Stroke([wedge[1], wedge[0], wedge[-1]], blend(colour, palette.background, 0.75), 0.014)


def _numbers(q: dict[str, float], best: list[str], middle: Point, palette: Palette) -> Iterator[Shape]:
    size, reach = (0.095, 0.35) if "up-right" in q else (0.125, 0.335)
    for action, value in q.items():
        colour = palette.text if action in best else blend(palette.text, palette.muted, 0.45)
        if action == "exit":
            yield Label((middle[0], middle[1] - 0.35), f"exit {fitted(value, 5)}", colour, 0.125, 0.85)
        elif action != "stay":
            down, right = MOVES[action]
            place = middle[0] + reach * right, middle[1] - 0.37 * down
            yield Label(place, fitted(value, 4), colour, size, 0.27)


def policy_arrows(best: list[str], middle: Point, reach: float, colour: str) -> Iterator[Shape]:
    outline = [(1, 0), (0.3, 0.5), (0.3, 0.16), (-0.8, 0.16), (-0.8, -0.16), (0.3, -0.16), (0.3, -0.5)]
    if len(best) > 1:
        outline = [(1, 0), (0.55, 0.24), (0.55, -0.24)]  # heads alone: several whole arrows make a blot
    for action in best:
        if action == "stay":
            yield Circle(middle, 0.35 * reach, colour)
        elif action != "exit":
            down, right = MOVES[action]
            points = [(x * reach, y * reach) for x, y in outline]
            yield Polygon(placed(points, middle, math.atan2(-down, right)), colour)


def _name(tile: Tile, middle: Point, q: dict[str, float], palette: Palette) -> Iterator[Shape]:
    """A tile's own text: in the middle, or towards a corner where the middle is taken."""
    hue, valued, exits = _hue(tile, palette), bool(q), "exit" in q
    if valued and hue:
        corners = [
            (x * (_HALF - 0.015), y * (_HALF - 0.015)) for x, y in ((1, 1), (1, -1), (-1, -1), (-1, 1))
        ]
        yield Stroke(placed([*corners, corners[0]], middle), hue, 0.03)
    if tile.text and valued and not exits:
        # With diagonal moves, the very corner holds a number.
        offset, half = (0.21, 0.085) if "up-left" in q else (0.35, 0.115)
        corner = middle[0] - offset, middle[1] + offset
        yield _square(corner, half, "background")
        yield Label(corner, tile.text, hue or "text", 1.65 * half, 1.8 * half)
    elif tile.text:
        yield Label(middle, tile.text, "text" if exits or not hue else hue, 0.36, 0.8)


def _trail(part: GridPart) -> Iterator[Shape]:
    rows, columns = part.cells.shape
    for row, column in part.trail:
        if 0 <= row < rows and 0 <= column < columns:
            x, y = _middle((row, column))
            yield Circle((x + 0.37, y - 0.37), 0.05, "state")


def _wind(part: GridPart) -> Iterator[Shape]:
    for column, push in enumerate(part.wind):
        x, y = _middle((len(part.cells), column))
        if push:
            yield from policy_arrows(["up" if push > 0 else "down"], (x - 0.13, y + 0.17), 0.16, "accent")
            yield Label((x + 0.13, y + 0.17), str(abs(push)), "accent", 0.28, 0.4)


def grid_scene(part: GridPart, heat: Heat | None, palette: Palette) -> Scene:
    rows, columns = part.cells.shape
    numbered = heat is not None and rows <= _MOST_NUMBERED[0] and columns <= _MOST_NUMBERED[1]
    reach = 0.16 if numbered else 0.28
    values, greedy = part.q.tolist(), best_of(part.q).tolist()
    shapes: list[Shape] = []
    for (row, column), index in np.ndenumerate(part.cells):
        tile, middle, here = part.tiles[int(index)], _middle((row, column)), (row, column) == part.agent
        q = {a: value for a, value in zip(part.actions, values[row][column], strict=True) if value == value}
        best = [action for action, chosen in zip(part.actions, greedy[row][column], strict=True) if chosen]
        shapes += _ground(tile, middle, palette)
        if heat:
            shapes += _values(q, middle, heat, palette)
        shapes += _name(tile, middle, q, palette)
        if numbered:
            shapes += _numbers(q, best, middle, palette)
        if here:
            covered = tile.text if not q or "exit" in q else ""
            radius = 0.25 if numbered and covered else 1.15 * reach
            shapes += [Circle(middle, radius + 0.02, _AGENT_INK), Circle(middle, radius, "agent")]
            shapes.append(Label(middle, covered, _AGENT_INK, 0.28, 1.6 * radius))
        shapes += policy_arrows(best, middle, reach, _AGENT_INK if here else "text")
    shapes += [*_trail(part), *_wind(part)]
    return Scene(Box(0, -rows - 0.6 * any(part.wind), columns, 0, "background"), shapes, [], [])
