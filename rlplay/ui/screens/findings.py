"""The findings at the step on screen. Choosing one goes to the step that shows it."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from rlplay.study.finding import Finding
from rlplay.ui.screens.dialogs import Dialog, plain

_LOOKS = {"error": ("✗", "$error"), "warning": ("!", "$warning"), "note": ("·", "$accent")}


class FindingsDialog(Dialog[int]):
    """Answers with a step. `look` is asked until it has the findings."""

    DEFAULT_CSS = """
    FindingsDialog OptionList { max-height: 80vh; }
    FindingsDialog OptionList:focus { background-tint: transparent; }
    FindingsDialog OptionList > .option-list--option { padding: 0 1; }
    FindingsDialog OptionList:focus > .option-list--option-highlighted {
        background: $accent 18%; color: $foreground; text-style: none;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("exclamation_mark", "dismiss(None)")]

    def __init__(self, step: int, look: Callable[[], list[Finding] | None]) -> None:
        super().__init__(f"Findings at step {step:,}", "enter goes to its step · esc closes")
        self._look = look
        self.findings: list[Finding] | None = None

    def body(self) -> ComposeResult:
        yield Static("Looking…", classes="muted")
        yield OptionList(compact=True)

    def on_mount(self) -> None:
        self.findings = self._look()
        if self.findings is None:
            self.set_timer(0.05, self.on_mount)
            return
        status, options = self.query_one(Static), self.query_one(OptionList)
        status.update("Nothing looks wrong so far.")
        status.display = not self.findings
        for finding in self.findings:
            options.add_options([_entry(finding), None])
        options.highlighted = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        assert self.findings
        self.dismiss(self.findings[event.option_index].step)


def _entry(finding: Finding) -> Content:
    sign, colour = _LOOKS[finding.severity]
    where = "" if finding.step is None else f" · see step {finding.step:,}"
    heading = (f"{sign} {finding.code}", f"bold {colour}"), (f"  {finding.severity}{where}\n", "$text-muted")
    return Content.assemble(*heading, plain(finding.message))
