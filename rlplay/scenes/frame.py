"""One picture of a world, with the words that go around it."""

from collections.abc import Sequence
from typing import NamedTuple

from rlplay.scenes.graph import GraphPart, graph_scene
from rlplay.scenes.grid import GridPart, grid_scene
from rlplay.scenes.heat import Heat, heat_of
from rlplay.scenes.palette import Palette
from rlplay.scenes.shapes import Phrase, Scene


class Frame(NamedTuple):
    title: str
    caption: str
    picture: GridPart | GraphPart | Scene
    headline: Sequence[Phrase]
    readings: Sequence[tuple[str, str]]

    def scene(self, palette: Palette) -> tuple[Scene, Heat | None]:
        """The picture as shapes, and what their colours mean."""
        if isinstance(self.picture, Scene):
            return self.picture, None
        heat = heat_of(self.picture.q)
        if isinstance(self.picture, GridPart):
            return grid_scene(self.picture, heat, palette), heat
        return graph_scene(self.picture, heat, palette), heat
