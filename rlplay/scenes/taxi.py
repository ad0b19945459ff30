"""Taxi: the streets from above."""

from rlplay.scenes.shapes import (
    Box,
    Circle,
    Label,
    Moment,
    Phrase,
    Point,
    Polygon,
    Role,
    Scene,
    Shape,
    Stroke,
    headline,
    placed,
)
from rlplay.worlds.gym.taxi import ABOARD, DROP_OFF, PICK_UP, SIZE, STOP_NAMES, Taxi

STOP_COLOURS: tuple[Role, ...] = ("bad", "good", "state", "action")  # red, green, yellow, blue
_CAB = [
    (-0.36, -0.3), (0.36, -0.3), (0.36, -0.12), (0.22, -0.1),
    (0.14, 0.08), (-0.14, 0.08), (-0.22, -0.1), (-0.36, -0.12),
]  # fmt: skip


def _middle(row: int, column: int) -> Point:
    return column + 0.5, SIZE - row - 0.5


def taxi_scene(world: Taxi, moment: Moment) -> Scene:
    row, column, passenger, destination = world.coordinates[moment.state].tolist()
    shapes: list[Shape] = [Box(0, 0, SIZE, SIZE, "panel")]
    for line in range(1, SIZE):
        shapes += [Stroke([(line, 0), (line, SIZE)], "border"), Stroke([(0, line), (SIZE, line)], "border")]
    shapes.append(Stroke([(0, 0), (SIZE, 0), (SIZE, SIZE), (0, SIZE), (0, 0)], "muted", 0.07))
    for wall in world.walls:
        shapes.append(Stroke(placed([(0.5, -0.5), (0.5, 0.5)], _middle(*wall)), "muted", 0.07))

    for index, stop in enumerate(world.stops):
        middle, colour = _middle(*stop), STOP_COLOURS[index]
        letter, head = placed([(-0.3, 0.28), (0, 0.36)], middle)
        shapes.append(Label(letter, STOP_NAMES[index], colour, 0.3))
        if index == destination:
            shapes.append(Stroke(placed([(0.2, 0.12), (0.2, 0.42)], middle), "text"))
            shapes.append(Polygon(placed([(0.2, 0.42), (0.42, 0.34), (0.2, 0.26)], middle), colour))
        if index == passenger:
            body = placed([(-0.1, 0.12), (0.1, 0.12), (0.05, 0.28), (-0.05, 0.28)], middle)
            shapes += [Circle(head, 0.07, "text"), Polygon(body, "text")]

    window, *wheels = placed([(0, -0.06), (-0.2, -0.3), (0.2, -0.3)], _middle(row, column))
    shapes.append(Polygon(placed(_CAB, _middle(row, column)), "state"))
    shapes += [Circle(wheel, 0.08, "muted") for wheel in wheels]
    shapes.append(Circle(window, 0.1, "background"))
    if passenger == ABOARD:
        shapes.append(Circle(window, 0.07, "text"))

    outcome = Phrase("delivered", "good") if passenger == destination else None
    if (
        moment.action in (PICK_UP, DROP_OFF)
        and moment.reward is not None
        and moment.reward < -1
        and not moment.ended
    ):
        outcome = Phrase("not allowed", "bad")
    readings = [
        ("passenger", "aboard" if passenger == ABOARD else f"at {STOP_NAMES[passenger]}"),
        ("going to", STOP_NAMES[destination]),
    ]
    view = Box(-0.2, -0.2, SIZE + 0.2, SIZE + 0.2, "background")
    return Scene(view, shapes, headline(world, moment, outcome), readings)
