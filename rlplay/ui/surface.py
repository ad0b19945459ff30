"""A widget that shows a Canvas, and sends the terminal only the lines that changed."""

from collections.abc import Callable

from textual import events
from textual.color import BLACK
from textual.filter import Monochrome
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from rlplay.scenes.palette import DARK, LIGHT, Palette
from rlplay.ui.canvas import Canvas

_MONOCHROME = Monochrome()


class Surface(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.canvas = Canvas(0, 0, DARK)
        self._width = 0
        self._strips: dict[int, Strip] = {}
        self._targets: list[tuple[Region, Callable[[], object]]] = []

    @property
    def palette(self) -> Palette:
        return DARK if self.app.current_theme.dark else LIGHT

    def blank(self) -> Canvas:
        """Begin a new picture."""
        self._targets = []
        return Canvas(self.size.width, self.size.height, self.palette)

    def clickable(self, x: int, y: int, width: int, action: Callable[[], object]) -> None:
        self._targets.append((Region(x, y, width, 1), action))

    def show(self, canvas: Canvas) -> None:
        old, self.canvas = self.canvas, canvas
        same_size = (old.width, old.height) == (canvas.width, canvas.height)
        changed = [y for y in range(canvas.height) if not same_size or old.row(y) != canvas.row(y)]
        for y in changed:
            self._strips.pop(y, None)
        if changed:
            self.refresh(Region(0, changed[0], canvas.width, changed[-1] - changed[0] + 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        # A canvas has its own frame and colours, so Textual's styling of each line is skipped.
        self._width = self.size.width
        lines = map(self.render_line, crop.line_range)
        return [line if crop.width == line.cell_length else line.crop(crop.x, crop.right) for line in lines]

    def render_line(self, y: int) -> Strip:
        if y >= self.canvas.height or self.canvas.width != self._width:
            return Canvas(self._width, 1, self.palette).strip(0)
        if y not in self._strips:
            strip = self.canvas.strip(y)
            self._strips[y] = strip.apply_filter(_MONOCHROME, BLACK) if self.app.no_color else strip
        return self._strips[y]

    def on_click(self, event: events.Click) -> None:
        action = next((action for region, action in self._targets if region.contains(event.x, event.y)), None)
        if action:
            action()
        else:
            self.clicked(event.x, event.y)

    def clicked(self, x: int, y: int) -> None:
        """For clicks on nothing that was made `clickable`."""
