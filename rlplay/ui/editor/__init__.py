"""The level editor."""

from rlplay.ui.editor.screen import EditorScreen

__all__ = ["EditorScreen"]
