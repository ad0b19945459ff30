"""Where the panes go."""

from textual.geometry import Region

from rlplay.worlds.grid import GridWorld
from rlplay.worlds.world import World

WIDE = (100, 28)  # the least room in which all six panes show at once


def is_wide(width: int, height: int) -> bool:
    return width >= WIDE[0] and height >= WIDE[1]


def arrange(width: int, height: int, world: World, tab: int, zoomed: int | None) -> dict[int, Region]:
    """Regions by pane index. Where room is short, panes 2 to 5 take turns below the first two."""
    if zoomed is not None:
        return {zoomed: Region(0, 0, width, height)}
    rows = len(world.cells) if isinstance(world, GridWorld) else 9 if world.foreign else 6
    if not is_wide(width, height):
        top, left = min(height, max(11, height * 11 // 20)), width * 19 // 40
        top = rows + 2 if top < rows + 2 <= height - 8 else top
        regions = {0: Region(0, 0, left, top), 1: Region(left, 0, width - left, top)}
        return regions | {tab: Region(0, top, width, height - top)}
    # A tall map gets two lines a row if the other panes can spare them, for arrows and values both.
    wanted = next((lines for lines in (2 * rows + 3, rows + 2) if lines <= height // 2 + 1), height // 2)
    top = max(height * 3 // 8 + 1, wanted)
    middle, left = (height - top + 1) // 2, width // 2
    # Five characters a cell are enough for a value with a decimal.
    if isinstance(world, GridWorld) and left < 5 * world.cells.shape[1] + 2 <= width - 56:
        left = 5 * world.cells.shape[1] + 2
    bands = ((0, top), (top, middle), (top + middle, height - top - middle))
    sides = ((0, left), (left, width - left))
    return dict(enumerate(Region(x, y, w, h) for y, h in bands for x, w in sides))
