"""The palettes as Textual themes, and the base of every rlplay app."""

from textual.app import App
from textual.theme import Theme

from rlplay.text import printable
from rlplay.ui.palette import DARK, LIGHT, Palette


def _theme(name: str, palette: Palette) -> Theme:
    return Theme(
        name=name,
        dark=palette is DARK,
        primary=palette.accent,
        secondary=palette.action,
        accent=palette.accent,
        foreground=palette.text,
        background=palette.background,
        surface=palette.background,
        panel=palette.panel,
        success=palette.good,
        warning=palette.updated,
        error=palette.bad,
        variables={
            "border-blurred": palette.border,
            "text-muted": palette.muted,
            "scrollbar": palette.border,
            "scrollbar-background": palette.background,
            "block-cursor-foreground": palette.background,
        },
    )


class ThemedApp(App[None]):
    TITLE = "rlplay"
    CSS = """
    * { scrollbar-size-vertical: 1; }
    ToastRack { margin-bottom: 2; }
    """

    def __init__(self) -> None:
        super().__init__()
        for name in list(self.available_themes):
            self.unregister_theme(name)
        self.register_theme(_theme("dark", DARK))
        self.register_theme(_theme("light", LIGHT))
        self.theme = "dark"

    def action_switch_theme(self) -> None:
        self.theme = "light" if self.theme == "dark" else "dark"

    def say(self, text: str, trouble: bool = False) -> None:
        """A notice that may contain the user's own words."""
        seconds = min(20, 3 + len(text) / 25)
        self.notify(
            printable(text), severity="error" if trouble else "information", timeout=seconds, markup=False
        )
