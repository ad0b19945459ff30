"""The editor on its own, for `rlplay edit`."""

import sys

from rlplay.catalog import Source
from rlplay.ui.editor.screen import EditorScreen
from rlplay.ui.theme import ThemedApp


class EditorApp(ThemedApp):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.editor = EditorScreen(source)

    def on_mount(self) -> None:
        # The solver's thread must hand the interpreter back promptly.
        sys.setswitchinterval(0.001)
        self.push_screen(self.editor, lambda _: self.exit())
