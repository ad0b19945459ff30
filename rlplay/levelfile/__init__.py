"""Level files: from text, by way of a `GridLevel` where it is a grid, to a world."""

from rlplay.levelfile.reading import Reading, read, read_level
from rlplay.levelfile.source import read_text

__all__ = ["Reading", "read", "read_level", "read_text"]
