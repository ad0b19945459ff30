"""The debugger's dialogs: breakpoints, tuning, and guessing an update."""

from collections.abc import Callable
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, SelectionList, Static

from rlplay.debugger.breakpoints import READY_MADE, Breakpoint, variables
from rlplay.errors import UserError
from rlplay.parts.settings import SETTINGS, Settings, written
from rlplay.ui.screens.dialogs import Ask, Dialog, plain
from rlplay.ui.settings_form import SettingsForm
from rlplay.worlds.world import World


class BreakpointsDialog(Dialog[list[Breakpoint]]):
    DEFAULT_CSS = """
    BreakpointsDialog SelectionList > .selection-list--button,
    BreakpointsDialog SelectionList > .selection-list--button-highlighted { color: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "done"), Binding("down", "app.focus_next")]

    def __init__(self, world: World, breakpoints: list[Breakpoint]) -> None:
        super().__init__("Breakpoints", "enter adds · ↓ then space ticks · esc closes")
        self._world, self._active = world, [point.text for point in breakpoints]

    def body(self) -> ComposeResult:
        yield Static("Stop after the first step where this is true:")
        yield Input(placeholder="reward < -1 and episode > 10", compact=True)
        yield Static(classes="fault")
        texts = dict.fromkeys([*READY_MADE, *self._active])
        options = [
            (
                plain(f"{READY_MADE[text]:30}{text}" if text in READY_MADE else text),
                text,
                text in self._active,
            )
            for text in texts
        ]
        yield SelectionList[str](*options, compact=True)
        yield Static(
            plain(f"Names: {' '.join(variables(self._world))}; abs min max."), classes="muted spaced"
        )

    def _checked(self, text: str) -> Breakpoint | None:
        point, fault = None, ""
        try:
            point = Breakpoint(text, self._world) if text.strip() else None
        except UserError as error:
            fault = str(error)
        self.query_one(".fault", Static).update(plain(fault))
        return point

    def on_input_changed(self, event: Input.Changed) -> None:
        self._checked(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        point = self._checked(event.value)
        if point or not event.value.strip():
            self.action_done(point)

    def action_done(self, added: Breakpoint | None = None) -> None:
        texts = dict.fromkeys([*self.query_one(SelectionList).selected, *([added.text] if added else [])])
        self.dismiss([Breakpoint(text, self._world) for text in texts])


class TuneDialog(Dialog[dict[str, str]]):
    """Answers with the settings that were changed, as typed."""

    def __init__(self, settings: Settings) -> None:
        super().__init__("Tune")
        self._values = {name: written(value) for name, value in settings.items() if SETTINGS[name].tunable}

    def body(self) -> ComposeResult:
        yield Static("Changes hold from the next step. A ramp starts there.")
        yield SettingsForm(self._values, classes="spaced")

    def on_mount(self) -> None:
        self.query(Input).first().focus()

    def on_input_submitted(self) -> None:
        form = self.query_one(SettingsForm)
        if form.check():
            self.dismiss(form.changes or None)


class GuessDialog(Ask[float]):
    """At the bottom and without a veil, so that the panes can still be read."""

    DEFAULT_CSS = """
    GuessDialog { align: center bottom; background: transparent; }
    GuessDialog > Vertical { width: 100%; }
    GuessDialog .spaced { margin-top: 0; }
    """

    def __init__(self, question: str, read: Callable[[str], Any]) -> None:
        super().__init__("Predict", question, read)
