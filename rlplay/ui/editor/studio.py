"""The editor's layout, kept in step with the level and with its appraisal."""

from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget

from rlplay.levelfile.level import GridLevel
from rlplay.ui.bars import KeyBar
from rlplay.ui.editor.appraiser import Appraiser, Job
from rlplay.ui.editor.bench import Bench
from rlplay.ui.editor.easel import Easel
from rlplay.ui.editor.keys import HINTS
from rlplay.ui.editor.panels import Heading, Panel, RuleList, TileList, Verdict
from rlplay.ui.screens.dialogs import plain

if TYPE_CHECKING:
    from rlplay.ui.editor.appraisal import Appraisal

NOTICEABLE_SECONDS = 0.15  # a quicker solve is not announced, or the caption would flicker


class Appraised(Message):
    def __init__(self, job: Job, appraisal: "Appraisal") -> None:
        super().__init__()
        self.job, self.appraisal = job, appraisal


def _framed(widget: Widget, title: str) -> Container:
    frame = Container(widget, id=title.lower(), classes="frame")
    frame.border_title = title
    return frame


class Studio(Screen[Path | None]):
    DEFAULT_CSS = """
    Studio Heading { height: 1; }
    Studio .frame { border: round $border-blurred; border-title-color: $foreground; border-title-style: bold;
                    border-subtitle-color: $text-muted; }
    Studio .frame > * { height: 100%; }
    Studio #side { width: 28%; min-width: 27; max-width: 40; }
    Studio #map { border: round $accent; }
    Studio #checks { height: 15%; min-height: 5; max-height: 7; }
    Studio #rules { height: 10; max-height: 50%; }
    """

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.easel = bench, Easel(bench)
        self.paint_due = False
        self._slow = False  # the appraisal in hand has been out of date for long enough to say so

    def compose(self) -> ComposeResult:
        yield Heading(self.bench)
        with Horizontal():
            with Vertical():
                yield _framed(self.easel, "Map")
                yield _framed(Verdict(self.bench), "Checks")
            with Vertical(id="side"):
                yield _framed(TileList(self.bench), "Tiles")
                yield _framed(RuleList(self.bench), "Rules")
        yield KeyBar(HINTS, keep_last=3)

    def on_mount(self) -> None:
        self._appraiser = Appraiser(lambda job, appraisal: self.post_message(Appraised(job, appraisal)))
        self.app.theme_changed_signal.subscribe(self, lambda _: self.repaint())
        self.level_changed()

    def on_unmount(self) -> None:
        self._appraiser.close()

    def edit(self, level: GridLevel | None, continues: bool = False) -> bool:
        """Says whether it changed anything. None is the answer of a cancelled dialog."""
        if level and self.bench.draft.apply(level, continues):
            self.level_changed()
            return True
        self.repaint()
        return False

    def level_changed(self) -> None:
        bench = self.bench
        bench.settle()
        if not bench.solving or not bench.appraisal:
            self.set_timer(NOTICEABLE_SECONDS, self._announce_solving)
        bench.solving = True
        self.repaint()
        self._appraiser.request((bench.level, bench.stage_number))

    def _announce_solving(self) -> None:
        self._slow = self.bench.solving
        self._caption()

    def on_appraised(self, message: Appraised) -> None:
        bench = self.bench
        bench.appraisal = message.appraisal
        bench.solving = message.job != (bench.level, bench.stage_number)
        self._slow &= bench.solving
        self.repaint()

    def repaint(self) -> None:
        """Once, after the keys and strokes that are already waiting."""
        if not self.paint_due:
            self.paint_due = True
            self.call_later(self._paint_all)

    def _paint_all(self) -> None:
        self.paint_due = False
        self.easel.paint()
        for panel in self.query(Panel):
            panel.paint()
        self._caption()

    def _caption(self) -> None:
        bench, steps = self.bench, [0, *(change.step for change in self.bench.level.changes)]
        title = "Map {:,}×{:,}".format(*bench.level.map.cells.shape)
        if len(steps) > 1:
            title += (
                f" · from step {steps[bench.stage_number]:,} ({bench.stage_number + 1} of {len(steps)}: < >)"
            )
        shown = "optimal values and policy" if bench.plan and bench.show_plan else ""
        for name, captions in (
            ("#map", (title, "solving…" if self._slow else shown)),
            ("#checks", ("Checks · out of date" if self._slow and bench.appraisal else "Checks", "")),
        ):
            frame = self.query_one(name)
            # Setting a title redraws the whole frame.
            if (frame.border_title or "", frame.border_subtitle or "") != captions:
                frame.border_title, frame.border_subtitle = map(plain, captions)
