"""Help, built from the bindings that are really in force."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from rlplay.text import printable
from rlplay.ui.screens.dialogs import Dialog

Section = tuple[str, Sequence[tuple[str, str]] | str]  # a title, over pairs or a paragraph


def described(bindings: Iterable[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.description]


def keys_of(bindings: Iterable[BindingType]) -> list[tuple[str, str]]:
    return [(binding.key_display or binding.key, binding.description) for binding in described(bindings)]


class HelpScreen(Dialog[None]):
    DEFAULT_CSS = """
    HelpScreen > Vertical { width: 100; height: 90%; }
    HelpScreen .heading { color: $accent; text-style: bold; }
    HelpScreen .section { margin-bottom: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "dismiss(None)")]

    def __init__(self, sections: Sequence[Section]) -> None:
        super().__init__("Help", "arrows scroll · esc closes")
        self._sections = sections

    def body(self) -> ComposeResult:
        with VerticalScroll():
            for title, content in self._sections:
                yield Static(Text(printable(title)), classes="heading")
                if isinstance(content, str):
                    yield Static(Text(printable(content)), classes="section")
                    continue
                table = Table.grid(padding=(0, 2))
                table.add_column(style="bold", min_width=12, max_width=30)
                for pair in content:
                    table.add_row(*(Text(printable(text)) for text in pair))
                yield Static(table, classes="section")
