"""Keys that take effect in the order typed."""

from textual.binding import Binding


def key(keys: str, action: str, description: str = "", key_display: str | None = None) -> Binding:
    """An ordinary binding acts only after its key has passed through every widget, and by then the keys
    typed after it have gone to the wrong pane, or past the dialog that it opens."""
    return Binding(keys, action, description, key_display=key_display, priority=True)
