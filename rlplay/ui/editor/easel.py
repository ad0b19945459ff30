"""The map being painted, under its optimal values and policy."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from textual import events
from textual.message import Message

from rlplay.arrays import Ints
from rlplay.levelfile.build import drawn
from rlplay.levelfile.editing import Cell, line
from rlplay.text import number, one_line
from rlplay.ui.board import BoardView
from rlplay.ui.canvas import Canvas, Line, Span, width_of
from rlplay.ui.cells import Layer, Marks, plain_layer
from rlplay.ui.editor.bench import Bench, meaning
from rlplay.ui.surface import Surface
from rlplay.worlds.grid import SYMBOLS, GridWorld
from rlplay.worlds.model import Model

RIGHT_BUTTON = 3


@lru_cache(maxsize=1)
def _numbered(shape: tuple[int, ...]) -> Ints:
    return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)


def _sketch(bench: Bench) -> GridWorld:
    """A world to draw but not to run, made at once even if the level is large or faulty. Cells are states."""
    stage, plan, tiles = bench.stage, bench.plan, bench.tiles(bench.stage.map.symbols)
    cells, actions = stage.map.cells, plan.actions if plan else ()
    ints, floats, bools = np.zeros(0, np.int32), np.zeros(0), np.zeros(0, np.bool_)
    world = GridWorld(
        name=stage.name,
        gamma=1.0,
        model=Model(cells.size, len(actions), ints, floats, ints, floats, bools, bools, floats),
        actions=actions,
        tiles=list(map(drawn, stage.map.symbols, tiles)),
        cells=cells,
        states=_numbered(cells.shape),
        wind=stage.rules.get("wind", ()),
    )
    world.terminal = np.array([tile.ends for tile in tiles], np.bool_).take(cells.ravel())
    return world


class Stroke(Message):
    """The mouse went over these cells with a button down."""

    def __init__(self, cells: list[Cell], erases: bool, begins: bool) -> None:
        super().__init__()
        self.cells, self.erases, self.begins = cells, erases, begins


class Easel(Surface):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.view = bench, BoardView()
        self.follows = True  # scrolling to the cursor would pull the map from under the mouse
        self._dragged: Cell | None = None
        self._erases = False
        self._world: tuple[object, GridWorld] | None = None

    def paint(self) -> None:
        bench, canvas = self.bench, self.blank()
        key = bench.level, bench.stage_number, bench.plan
        if self._world is None or self._world[0] != key:
            self._world = key, _sketch(bench)
        world = self._world[1]
        part = Canvas(canvas.width, canvas.height - 1, canvas.palette)
        layer_for: Callable[[Ints], Layer] = partial(self._layer, world)
        follow = bench.cursor if self.follows else None
        scale = self.view.draw(part, world, world.board(0), layer_for, Marks(cursor=bench.cursor), follow)
        canvas.paste(0, 0, part)
        legend = scale.legend(canvas.palette)
        end = canvas.line(1, canvas.height - 1, self._under_cursor(world))
        if end + width_of(legend) + 2 < canvas.width:
            canvas.line(canvas.width - width_of(legend) - 1, canvas.height - 1, legend)
        self.show(canvas)

    def _layer(self, world: GridWorld, cells: Ints) -> Layer:
        plan = self.bench.plan
        if not plan or not self.bench.show_plan:
            return plain_layer(world)(cells)
        best = plan.best.reshape(plan.v.size, -1)[cells]
        if self.view.zoom.height == 1 or self.view.zoom.width < 5:
            # There is room for an arrow or a letter, and the painter needs to see the start.
            best[np.array([tile.kind == "start" for tile in world.tiles])[world.cells.take(cells)]] = False
        return Layer(np.where(world.terminal[cells], np.nan, plan.v.take(cells)), best)

    def _under_cursor(self, world: GridWorld) -> Line:
        bench, palette = self.bench, self.palette
        cell, plan = bench.cursor, bench.plan
        symbol = bench.stage.map.at(cell)
        spans = [
            Span("({},{}) ".format(*cell), palette.accent, True),
            Span(f"{one_line(symbol)} ", bold=True),
            Span(meaning(symbol, bench.tiles([symbol])[0]), palette.muted),
        ]
        if plan and not bench.solving and plan.best[cell].any():
            arrows = "".join(SYMBOLS[plan.actions[action]] for action in np.flatnonzero(plan.best[cell]))
            spans += [Span("  V* ", palette.muted), Span(f"{number(plan.v[cell])} {arrows}")]
        return spans

    def on_resize(self) -> None:
        self.paint()

    def _cell_at(self, event: events.MouseEvent) -> Cell | None:
        cell, (rows, columns) = self.view.cell_at(event.x, event.y), self.bench.level.map.cells.shape
        return cell if cell and cell[0] < rows and cell[1] < columns else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if cell := self._cell_at(event):
            self.follows, self._dragged, self._erases = False, cell, event.button == RIGHT_BUTTON
            self.capture_mouse()
            self.post_message(Stroke([cell], self._erases, begins=True))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        cell = self._cell_at(event)
        if self._dragged and cell and cell != self._dragged:
            # A quick hand skips cells between two reports.
            self.post_message(Stroke(line(self._dragged, cell), self._erases, begins=False))
            self._dragged = cell

    def on_mouse_up(self) -> None:
        self._dragged = None
        self.release_mouse()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._slide(1, event.shift)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._slide(-1, event.shift)

    def _slide(self, direction: int, sideways: bool) -> None:
        (row, column), step = self.view.corner, 3 * direction * (self.view.zoom.stride or 1)
        self.follows, self.view.corner = False, (row, column + step) if sideways else (row + step, column)
        self.paint()
