"""Where the nodes and arrows of a graph level go: in columns, by distance from the start."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rlplay.arrays import Floats
from rlplay.events import NONE
from rlplay.text import number
from rlplay.worlds.graph import GraphWorld

MOST_NODES, MOST_LINKS = 32, 48
MOST_ACTIONS, MOST_OUTCOMES = 12, 8  # of one state, and of one action
STATE_SIZE, ACTION_SIZE = (0.72, 0.42), (0.72, 0.25)  # half the width and half the height
_COLUMN = 3.0
_BENDS = (0, 0.12, -0.12, 0.22, -0.22, 0.35, -0.35, 0.5, -0.5, 0.7, -0.7)
_ALONG = np.linspace(0, 1, 61)[:, None]


class Node(NamedTuple):
    state: int
    action: int  # NONE for the state itself
    name: str
    ending: bool = False

    @property
    def size(self) -> tuple[float, float]:
        return STATE_SIZE if self.action == NONE else ACTION_SIZE


class Link(NamedTuple):
    source: int  # an index into the nodes
    target: int
    text: str
    reward: float = 0.0


class Diagram(NamedTuple):
    nodes: tuple[Node, ...]
    links: tuple[Link, ...]
    opened: frozenset[int]  # the states whose actions are drawn
    whole: bool


class Layout(NamedTuple):
    places: Floats  # [node, x or y]
    curves: list[Floats]  # one for each link, from edge to edge
    labels: list[Floats]  # where its text goes


def outcome_text(world: GraphWorld, outcome: int) -> str:
    model = world.model
    chance, reward = model.probability[outcome], model.reward[outcome]
    spread = 0.0 if model.reward_sd is None else model.reward_sd[outcome]
    pay = f"r {'+' * bool(reward > 0)}{number(reward, 3)}" + f"±{number(spread, 3)}" * bool(spread)
    return "  ".join([f"{number(100 * chance, 3)}%"] * bool(chance < 1) + [pay] * bool(reward or spread))


def diagram_from(world: GraphWorld, roots: list[int]) -> Diagram:
    """As much as can be read at once, nearest first. A state with one action needs no node for it."""
    nodes: list[Node] = []
    links: list[Link] = []
    index_of: dict[int, int] = {}
    opened, whole, names = set(), True, world.action_names

    def node_of(state: int) -> int:
        if state not in index_of:
            index_of[state] = len(nodes)
            nodes.append(Node(state, NONE, world.title(state), bool(world.terminal[state])))
        return index_of[state]

    for root in roots:
        node_of(root)
    for index, node in enumerate(nodes):  # which grows meanwhile
        if node.action != NONE or node.ending:
            continue
        if len(nodes) >= MOST_NODES or len(links) >= MOST_LINKS:
            whole = False
            break
        opened.add(node.state)
        actions = np.flatnonzero(world.legal[node.state]).tolist()
        for place, action in enumerate(actions):
            if place == MOST_ACTIONS or len(links) >= MOST_LINKS:
                whole = False
                break
            source, outcomes = index, world.model.outcomes(node.state, action)
            if len(actions) > 1:
                source = len(nodes)
                nodes.append(Node(node.state, action, names[action]))
                links.append(Link(index, source, ""))
            whole &= len(outcomes) <= MOST_OUTCOMES
            for outcome in outcomes[:MOST_OUTCOMES]:
                target = node_of(int(world.model.next_state[outcome]))
                reward = float(world.model.reward[outcome])
                links.append(Link(source, target, outcome_text(world, outcome), reward))
    return Diagram(tuple(nodes), tuple(links), frozenset(opened), whole)


def _places(diagram: Diagram) -> Floats:
    nodes, depth = diagram.nodes, [0] * len(diagram.nodes)
    sources = defaultdict(list)
    for link in diagram.links:
        sources[link.target].append(link.source)
    for index in range(len(nodes)):
        earlier = [depth[source] for source in sources[index] if source < index]
        depth[index] = min(earlier, default=-1) + 1
    columns = defaultdict(list)
    for index, node in enumerate(nodes):
        last = max((depth[source] for source in sources[index]), default=-1) + 1
        columns[last if node.ending else depth[index]].append(index)

    places = np.zeros((len(nodes), 2))
    # A long chain turns back at the edge, like a ploughed field, so that it stays large enough to read.
    across = len(columns) if len(columns) <= 7 else int(np.ceil(np.sqrt(2.5 * len(columns))))
    tallest = max(map(len, columns.values()))
    for order, (_, members) in enumerate(sorted(columns.items())):
        band, column = divmod(order, across)
        members.sort(key=lambda index: -places[sources[index][0], 1] if sources[index] else 0)
        pitch = max(min(2.6, 6.5 / len(members)), *(2 * nodes[index].size[1] + 0.15 for index in members))
        for row, index in enumerate(members):
            x = (across - 1 - column if band % 2 else column) * _COLUMN
            places[index] = x, ((len(members) - 1) / 2 - row) * pitch - band * min(2.6 * tallest, 8)
    return places


def _candidates(start: Floats, end: Floats) -> list[Floats]:
    """Curves from one place to another, the plainest first."""
    t = _ALONG
    if (start == end).all():
        sides = (1, -1) if start[1] >= 0 else (-1, 1)
        loops = [
            np.array([[-wide, side * high], [wide, side * high]])
            for wide, high in ((1, 1.5), (1.8, 2.2))
            for side in sides
        ]
        return [start + 3 * t * (1 - t) * ((1 - t) * out + t * back) for out, back in loops]
    normal = np.array([start[1] - end[1], end[0] - start[0]])
    return [start + t * (end - start) + 2 * t * (1 - t) * bend * normal for bend in _BENDS]


def _inside(points: Floats, places: Floats, sizes: Floats) -> Floats:
    """[point, box]"""
    return np.asarray((np.abs(points[:, None] - places) < sizes).all(axis=2), np.float64)


@lru_cache(maxsize=8)
def layout_of(diagram: Diagram) -> Layout:
    places, sizes = _places(diagram), np.array([node.size for node in diagram.nodes])
    pairs = [{link.source, link.target} for link in diagram.links]
    curves: list[Floats] = []
    for link, pair in zip(diagram.links, pairs, strict=True):
        ends = [link.source, link.target]
        twins = [curve[len(curve) // 2] for curve, other in zip(curves, pairs, strict=False) if other == pair]
        # Every third point of the curves so far is enough to tell whether a new one runs into them.
        drawn, options = np.concatenate([places, *(curve[::3] for curve in curves)]), []
        for order, curve in enumerate(_candidates(*places[ends])):
            curve = curve[~_inside(curve, places[ends], sizes[ends] + 0.04).any(axis=1)]
            if len(curve) > 1:
                crossed = np.delete(_inside(curve, places, sizes + 0.15), ends, axis=1).sum()
                crowded = sum(np.hypot(*(curve - twin).T).min() < 0.4 for twin in twins)
                met = _inside(curve[::3], drawn, np.array([0.18, 0.18])).any(axis=1).sum()
                options.append((3 * crossed + 20 * crowded + met / 2 + order / 4, curve))
        curves.append(min(options, key=lambda option: option[0])[1] if options else places[ends])

    labels, taken, room = [], places, sizes
    for index, (link, curve) in enumerate(zip(diagram.links, curves, strict=True)):
        half = np.array([0.058 * len(link.text), 0.14])
        others = np.concatenate([places, *curves[:index], *curves[index + 1 :]])
        cost = 20 * _inside(curve, taken, room + half + 0.05).sum(axis=1)
        cost += _inside(curve, others, half).sum(axis=1) + 4 * np.abs(np.linspace(-0.45, 0.55, len(curve)))
        labels.append(curve[cost.argmin()])
        if link.text:
            taken, room = np.vstack([taken, labels[-1]]), np.vstack([room, half])
    return Layout(places, curves, labels)
