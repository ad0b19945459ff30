"""A graph level: states and actions with their values, and arrows for what can follow."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlplay.arrays import Floats
from rlplay.events import NONE
from rlplay.scenes.diagram import Diagram, Link, Node, layout_of
from rlplay.scenes.heat import Heat, best_of
from rlplay.scenes.palette import DARK, Palette
from rlplay.scenes.shapes import Box, Circle, Label, Point, Polygon, Scene, Shape, Stroke, placed
from rlplay.text import fitted

_LONGEST_NAME = 18


class GraphPart(NamedTuple):
    diagram: Diagram
    q: Floats  # [node, action]: those of the node's state; NaN where illegal or not yet learned
    agent: int  # a state
    taken: tuple[int, int, float] | None  # the state, action and reward that led there


def _rounded(middle: Point, half: Point, radius: float, colour: str) -> Polygon:
    points: list[Point] = []
    for quarter, (x, y) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
        centre = middle[0] + x * (half[0] - radius), middle[1] + y * (half[1] - radius)
        for step in range(9):
            points += placed([(radius, 0)], centre, (quarter + step / 8) * math.pi / 2)
    return Polygon(points, colour)


def _node(node: Node, middle: Point, value: float, fill: str, best: bool) -> Iterator[Shape]:
    (x, y), (wide, high), state = middle, node.size, node.action == NONE
    radius, rim = 0.0 if node.ending else 0.14 if state else high, 0.05 if best else 0.025
    edge = "muted" if node.ending else "state" if state else "text" if best else "action"
    yield _rounded(middle, (wide, high), radius, edge)
    yield _rounded(middle, (wide - rim, high - rim), max(radius - rim, 0), fill)
    name = node.name if len(node.name) <= _LONGEST_NAME else node.name[: _LONGEST_NAME - 1] + "…"
    figure = fitted(value, 6) if value == value else ""
    if not state:
        yield Label(middle, f"{name}  {figure}".strip(), "text", 0.2, 2 * wide - 0.25)
    elif figure or node.ending:
        yield Label((x, y + 0.14), name, "text", 0.26, 2 * wide - 0.2)
        yield Label((x, y - 0.19), f"V {figure}" if figure else "ending", "text" if figure else "muted", 0.19)
    else:
        yield Label(middle, name, "text", 0.26, 2 * wide - 0.2)


def _arrow(curve: Floats, colour: str, width: float, head: bool) -> Iterator[Shape]:
    points = [(x, y) for x, y in curve.tolist()]
    yield Stroke(points[: -1 if head and len(points) > 2 else None], colour, width)
    if head:
        (x0, y0), (x1, y1) = points[-2:]
        barbs = [(0.03, 0), (-0.17, 0.085), (-0.17, -0.085)]
        yield Polygon(placed(barbs, (x1, y1), math.atan2(y1 - y0, x1 - x0)), colour)


def _last_step(part: GraphPart) -> list[Link]:
    """The choice and its outcome. Of outcomes that lead to the same state, the reward tells which it was."""
    state, action, reward = part.taken or (NONE, NONE, 0.0)
    ends = [node[:2] for node in part.diagram.nodes]
    mine = [link for link in part.diagram.links if ends[link.source] in ((state, NONE), (state, action))]
    outcomes = [link for link in mine if ends[link.target] == (part.agent, NONE)]
    outcomes.sort(key=lambda link: abs(link.reward - reward))
    return [link for link in mine if ends[link.target] == (state, action)] + outcomes[:1]


def graph_scene(part: GraphPart, heat: Heat | None, palette: Palette) -> Scene:
    nodes, links, layout, best = (
        part.diagram.nodes,
        part.diagram.links,
        layout_of(part.diagram),
        best_of(part.q),
    )
    shapes: list[Shape] = []
    last_step = _last_step(part)
    for link, curve in zip(links, layout.curves, strict=True):
        target = nodes[link.target]
        choice, taken = target.action != NONE, link in last_step
        greedy = choice and best[link.target, target.action]
        colour = "updated" if taken else "text" if greedy else "action" if choice else "wall"
        shapes += _arrow(curve, colour, 0.055 if taken or greedy else 0.025, head=not choice)
    for link, (x, y) in zip(links, layout.labels, strict=True):
        if link.text:
            half = 0.052 * len(link.text) + 0.04
            shapes.append(_rounded((x, y), (half, 0.125), 0.1, "background"))
            shapes.append(Label((x, y), link.text, "muted", 0.19, 2 * half))
    for index, (node, (x, y)) in enumerate(zip(nodes, layout.places.tolist(), strict=True)):
        is_state = node.action == NONE
        value = float(np.fmax.reduce(part.q[index]) if is_state else part.q[index, node.action])
        fill = heat.colour(value, palette) if heat else palette.panel
        shapes += _node(node, (x, y), value, fill, not is_state and bool(best[index, node.action]))
        if is_state and node.state == part.agent:
            corner = x - node.size[0] + 0.08, y + node.size[1] + 0.04
            shapes += [Circle(corner, 0.18, DARK.background), Circle(corner, 0.155, "agent")]
    points = np.concatenate([layout.places, *layout.curves])
    (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
    # A level of two or three states is not blown up to fill the window.
    across = max(0.95, (8 - right + left) / 2)
    return Scene(Box(left - across, bottom - 0.7, right + across, top + 0.7, "background"), shapes, [], [])
