"""Small questions. Every text given to these is shown as it is, never as markup."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from rlplay.errors import UserError
from rlplay.text import printable

Answer = TypeVar("Answer")


def plain(text: str) -> Content:
    return Content(printable(text))


class Dialog(ModalScreen[Answer | None]):
    """Escape answers None. Subclasses fill the box through `body`."""

    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 40%; }
    Dialog > Vertical {
        width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 0 1; overflow-y: auto;
        border: round $accent; background: $background;
        border-title-style: bold; border-subtitle-color: $text-muted;
    }
    Dialog Input { background: $panel; }
    Dialog OptionList { background: $background; max-height: 14; }
    Dialog .muted { color: $text-muted; }
    Dialog .fault { color: $error; }
    Dialog .spaced { margin-top: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)")]

    def __init__(self, title: str, hint: str = "enter confirms · esc cancels") -> None:
        super().__init__()
        self._title, self._hint = title, hint

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title, box.border_subtitle = plain(self._title), plain(self._hint)
            yield from self.body()


class Choose(Dialog[int]):
    """Answers with the index of an option."""

    def __init__(self, title: str, question: str, options: Sequence[str]) -> None:
        super().__init__(title)
        self._question, self._options = question, options

    def body(self) -> ComposeResult:
        yield Static(plain(self._question))
        yield OptionList(*map(plain, self._options), classes="spaced", compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index)


class Ask(Dialog[Answer]):
    """One line of text. `read` turns it into the answer, or raises UserError and the dialog stays."""

    def __init__(self, title: str, question: str, read: Callable[[str], Answer], value: str = "") -> None:
        super().__init__(title)
        self._question, self._read, self._value = question, read, value

    def body(self) -> ComposeResult:
        yield Static(plain(self._question))
        yield Input(printable(self._value), classes="spaced", compact=True)
        yield Static(classes="fault")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.dismiss(self._read(event.value.strip()))
        except UserError as error:
            self.query_one(".fault", Static).update(plain(str(error)))
