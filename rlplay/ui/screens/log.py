"""What an outside environment has printed, and why it stopped, if it has."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from rlplay.ui.screens.dialogs import Dialog, plain
from rlplay.worlds.foreign.host import Host


class LogScreen(Dialog[None]):
    DEFAULT_CSS = """
    LogScreen > Vertical { width: 110; max-height: 90%; overflow-y: hidden; }
    LogScreen VerticalScroll { height: auto; max-height: 80vh; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("L,q,enter", "dismiss(None)")]

    def __init__(self, host: Host) -> None:
        """Call while holding the run."""
        super().__init__("The environment failed" if host.fault else "Log", "arrows scroll · esc closes")
        self._lines = list(host.log.lines) if host.log else []
        self._dropped = host.log.count - len(self._lines) if host.log else 0
        self._fault = host.fault

    def body(self) -> ComposeResult:
        with VerticalScroll():
            if self._dropped:
                yield Static(f"{self._dropped:,} earlier lines are not kept.", classes="muted")
            if self._lines:
                width = max(len(f"{step:,}") for step, _ in self._lines)
                lines = (
                    Content.assemble((f"step {step:>{width},}  ", "dim"), plain(text))
                    for step, text in self._lines
                )
                yield Static(Content("\n").join(lines))
            elif not self._fault:
                yield Static("The environment has printed nothing.", classes="muted")
            if self._fault:
                yield Static(plain(str(self._fault)), classes="fault spaced" if self._lines else "fault")
                yield Static("The steps before it can still be inspected and saved.", classes="muted spaced")

    def on_mount(self) -> None:
        self.query_one(VerticalScroll).scroll_end(animate=False)
