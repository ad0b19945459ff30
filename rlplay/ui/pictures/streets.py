"""Taxi's map, in blocks of the largest size that fits."""

from rlplay.scenes.palette import Palette, blend
from rlplay.scenes.taxi import STOP_COLOURS
from rlplay.ui.canvas import Canvas, Line, Span, width_of
from rlplay.worlds.gym.taxi import ABOARD, SIZE, STOP_NAMES, Taxi

PASSENGER, DESTINATION = "☻", "⚑"


def draw_streets(canvas: Canvas, world: Taxi, state: int) -> None:
    palette = canvas.palette
    row, column, passenger, destination = world.coordinates[state].tolist()
    width = max((canvas.width - 1) // SIZE - 1, 2)
    height = max(min((canvas.height - 2) // SIZE, width // 2), 1)
    width = min(width, 2 * height + 3)
    left = (canvas.width - SIZE * (width + 1) - 1) // 2
    top = (canvas.height - SIZE * height - 2) // 2

    def corner(row: int, column: int) -> tuple[int, int]:
        return left + 1 + column * (width + 1), top + 1 + row * height

    for block in ((r, c) for r in range(SIZE) for c in range(SIZE)):
        x, y = corner(*block)
        canvas.fill(
            x, y, width, height, blend(palette.background, palette.border, 0.4 if sum(block) % 2 else 0.2)
        )
        wall = block in world.walls or block[1] == SIZE - 1
        canvas.fill(
            x + width,
            y,
            1,
            height,
            palette.background,
            "┃" if wall else "┊",
            palette.text if wall else palette.border,
        )
    canvas.fill(left, top + 1, 1, SIZE * height, palette.background, "┃", palette.text)
    for y, edge_row, (first, joint, last) in ((top, 0, "┏┳┓"), (top + SIZE * height + 1, SIZE - 1, "┗┻┛")):
        joints = [joint if (edge_row, c) in world.walls else "━" for c in range(SIZE - 1)]
        canvas.text(left, y, first + "".join("━" * width + end for end in (*joints, last)), palette.text)

    cab = _cab(palette, passenger == ABOARD, width, height)
    cab_x = (width - width_of(cab[0])) // 2
    for index, stop in enumerate(world.stops):
        x, y = corner(*stop)
        colour = getattr(palette, STOP_COLOURS[index])
        canvas.fill(x, y, width, height, blend(palette.background, colour, 0.25))
        sign = [Span(STOP_NAMES[index], colour, bold=True)]
        sign += [Span(PASSENGER, bold=True)] * (index == passenger)
        sign += [Span(DESTINATION, bold=True)] * (index == destination)
        room = width
        if stop == (row, column) and height == 1:
            room = cab_x = width - width_of(cab[0])
        sign = sign[-room:] if room else []
        spaced = room >= 2 * len(sign) + 1
        canvas.line(x + spaced, y, (span._replace(text=span.text + " " * spaced) for span in sign))

    x, y = corner(row, column)
    for index, line in enumerate(cab, y + (height - len(cab) + 1) // 2):
        canvas.line(x + cab_x, index, line)


def _cab(palette: Palette, occupied: bool, width: int, height: int) -> list[Line]:
    def body(text: str) -> Span:
        return Span(text, palette.agent)

    seat = Span(PASSENGER if occupied else "T", "#11141c", True, palette.agent)
    if width < 4:
        return [[seat]]
    if height < 3:
        return [[body("▟"), seat, body("▙")]]
    wheel = Span("●", palette.text)
    return [[body("▄▟"), seat, body("▙▄")], [body("▀"), wheel, body("▀"), wheel, body("▀")]]
