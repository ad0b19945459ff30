import asyncio
from contextlib import asynccontextmanager

import numpy as np

from rlplay.cli.edit import source_of
from rlplay.ui.editor.app import EditorApp


def drawing(level):
    return ["".join(row) for row in level.map.rows()]


def assert_same_world(one, other):
    assert (one.name, one.description) == (other.name, other.description)
    assert [step for step, _ in one.changes] == [step for step, _ in other.changes]
    stages = [[world, *(later for _, later in world.changes)] for world in (one, other)]
    for a, b in zip(*stages, strict=True):
        assert (a.gamma, a.max_steps, a.actions, a.wind) == (b.gamma, b.max_steps, b.actions, b.wind)
        assert np.array_equal(a.states, b.states)
        assert [a.tiles[i] for i in a.cells.flat] == [b.tiles[i] for i in b.cells.flat]
        for column in ("pair", "probability", "next_state", "reward", "terminated", "slipped", "start"):
            assert np.array_equal(getattr(a.model, column), getattr(b.model, column)), column


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.editor, self.bench = app, pilot, app.editor, app.editor.bench

    @property
    def map(self):
        return drawing(self.bench.stage)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def dialog(self):
        """The text of the dialog that opens."""
        await until(lambda: self.app.screen is not self.editor and self.app.screen.focused)
        await self.pilot.pause()
        return " ".join(str(part.content) for part in self.app.screen.query("Static"))

    async def fill(self, key, *texts, **named):
        """Opens a dialog, unless `key` is None, sets its fields and confirms."""
        if key:
            await self.press(key)
        await self.dialog()
        for field, text in zip(self.app.screen.query("Input"), texts, strict=False):
            field.value = text
        for name, text in named.items():
            self.app.screen.query_one(f"#{name}").value = text
        await self.press("enter")

    async def sees(self):
        """All that the editor shows, once it has solved the level."""
        await until(lambda: not self.bench.solving)
        await self.pilot.pause()
        return "\n".join(str(part.canvas) for part in self.editor.query("Surface"))

    async def saved(self):
        await until(lambda: self.bench.draft.last_saved and not self.bench.draft.modified)
        return self.bench.draft.last_saved

    def spot(self, row, column):
        view, corner = self.editor.easel.view, self.editor.easel.region.offset
        return (
            corner.x + view.origin[0] + (column - view.corner[1]) * view.zoom.width,
            corner.y + view.origin[1] + (row - view.corner[0]) * view.zoom.height,
        )


@asynccontextmanager
async def editing(name, size=(80, 24), **tiles):
    app = EditorApp(source_of(name, tiles))
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield User(app, pilot)
