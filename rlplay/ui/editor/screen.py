"""What each key and click does in the editor."""

import asyncio
from collections.abc import Callable
from typing import ClassVar, cast

import numpy as np
from textual import work
from textual.binding import BindingType
from textual.keys import key_to_character

from rlplay.catalog import Source
from rlplay.errors import UserError
from rlplay.levelfile import generators
from rlplay.levelfile.editing import Cell, line, needed_symbol, painted, resized
from rlplay.levelfile.level import GridLevel
from rlplay.levelfile.typed import payoff_symbol, size_of
from rlplay.ui.editor import saving
from rlplay.ui.editor.bench import Bench, draft_of
from rlplay.ui.editor.easel import Stroke
from rlplay.ui.editor.forms import rules_form, tile_form
from rlplay.ui.editor.keys import HELP, KEYS
from rlplay.ui.editor.panels import Picked
from rlplay.ui.editor.studio import Studio
from rlplay.ui.screens.dialogs import Ask, Choose
from rlplay.ui.screens.help import HelpScreen
from rlplay.ui.theme import ThemedApp

GENERATORS: dict[str, generators.Generator] = {
    "Maze: winding corridors": generators.maze,
    "Lake: holes in open ground": generators.lake,
    "Frozen lake: holes, with FrozenLake's slip, rewards and gamma": generators.frozen_lake,
}


class EditorScreen(Studio):
    """Dismisses with the path last saved, or None. Raises `UserError` for what cannot be edited."""

    BINDINGS: ClassVar[list[BindingType]] = KEYS

    def __init__(self, source: Source) -> None:
        super().__init__(Bench(draft_of(source)))
        self._stroke_changed = False  # the mouse has painted something since its button went down
        self._filing = asyncio.Lock()  # one save, or one question about leaving, at a time

    @property
    def _host(self) -> ThemedApp:
        return cast(ThemedApp, self.app)

    def on_mount(self) -> None:
        for warning in self.bench.draft.warnings:
            self._host.say(warning)

    def _paint(self, cells: list[Cell], erases: bool = False, continues: bool = False) -> bool:
        bench = self.bench
        try:
            symbol = needed_symbol(bench.stage, "floor") if erases else bench.brush
        except UserError as error:
            self._host.say(str(error), trouble=True)
            return False
        return self.edit(painted(bench.level, bench.stage_number, cells, symbol), continues)

    def on_stroke(self, stroke: Stroke) -> None:
        self.bench.cursor = stroke.cells[-1]
        continues = self._stroke_changed and not stroke.begins
        self._stroke_changed = self._paint(stroke.cells, stroke.erases, continues) or continues

    def intercept(self, key: str) -> bool:
        """A tile's own symbol paints it, unless that key has another job."""
        symbol = key_to_character(key)
        if key in self.active_bindings or symbol is None or symbol not in self.bench.brushes:
            return False
        self.bench.brush = symbol
        self.action_paint()
        return True

    def action_paint(self) -> None:
        self._paint([self.bench.cursor])

    def action_erase(self) -> None:
        self._paint([self.bench.cursor], erases=True)

    def _step(self, down: int, right: int) -> list[Cell]:
        """Moves the cursor, and returns where it was and where it is."""
        bench, stride, before = self.bench, self.easel.view.zoom.stride or 1, self.bench.cursor
        bench.cursor = before[0] + down * stride, before[1] + right * stride
        bench.settle()
        self.easel.follows = True
        return [before, bench.cursor]

    def action_move(self, down: int, right: int) -> None:
        self._step(down, right)
        self.repaint()

    def action_draw(self, down: int, right: int) -> None:
        self._paint(line(*self._step(down, right)))

    def _take(self, symbol: str | None) -> None:
        if symbol is not None:
            self.bench.brush = symbol
            self.repaint()

    def on_picked(self, message: Picked) -> None:
        self._take(message.symbol)

    def action_take(self, index: int) -> None:
        self._take(next(iter(self.bench.brushes[index:]), None))

    def action_next_tile(self, direction: int) -> None:
        symbols = self.bench.brushes
        self._take(symbols[(symbols.index(self.bench.brush) + direction) % len(symbols)])

    def action_pick_up(self) -> None:
        self._take(self.bench.stage.map.at(self.bench.cursor))

    def action_payoff(self) -> None:
        question = "A cell that ends the episode and pays this number. You then paint with it."
        self.app.push_screen(Ask("Number", question, payoff_symbol), self._take)

    def action_undo(self) -> None:
        self._travel(self.bench.draft.undo, "Nothing to undo.")

    def action_redo(self) -> None:
        self._travel(self.bench.draft.redo, "Nothing to redo.")

    def _travel(self, move: Callable[[], bool], otherwise: str) -> None:
        self._stroke_changed = False
        if move():
            self.level_changed()
        else:
            self._host.say(otherwise)

    def _accept(self, level: GridLevel | None) -> None:
        self.edit(level)

    def action_rules(self) -> None:
        self.app.push_screen(rules_form(self.bench), self._accept)

    def action_tile(self) -> None:
        def define(answer: tuple[GridLevel, str] | None) -> None:
            if answer:
                level, self.bench.brush = answer
                self.edit(level)

        self.app.push_screen(tile_form(self.bench), define)

    def action_size(self) -> None:
        def read(text: str) -> GridLevel:
            return resized(self.bench.level, *size_of(text))

        question = "Rows x columns. The map is cut, or grows, at the bottom and on the right."
        now = "{}x{}".format(*self.bench.level.map.cells.shape)
        self.app.push_screen(Ask("Size", question, read, now), self._accept)

    def action_generate(self) -> None:
        def chosen(index: int | None) -> None:
            if index is not None:
                self._generate(list(GENERATORS.values())[index])

        question = "It replaces the map and stills any wind. There is always a way to the goal."
        self.app.push_screen(Choose("Generate", question, list(GENERATORS)), chosen)

    @work(exclusive=True, group="generate")
    async def _generate(self, generate: generators.Generator) -> None:
        before = self.bench.level
        try:
            level = await asyncio.to_thread(
                generate, before, self.bench.stage_number, np.random.default_rng()
            )
        except UserError as error:
            self._host.say(str(error), trouble=True)
            return
        if self.bench.level is before and self.is_active:
            self.edit(level)
        else:
            self._host.say("The random map was dropped, since you had gone on with this one.")

    def action_stage(self, direction: int) -> None:
        bench = self.bench
        if bench.level.changes:
            bench.stage_number = (bench.stage_number + direction) % (len(bench.level.changes) + 1)
            self.level_changed()
        else:
            self._host.say("This level has no timed changes. Add one to its file as [[change]].")

    def action_plan(self) -> None:
        self.bench.show_plan = not self.bench.show_plan
        self.repaint()

    def action_closer(self, direction: int) -> None:
        self.easel.view.closer += direction
        self.action_move(0, 0)

    def action_checks(self) -> None:
        findings = self.bench.appraisal.findings if self.bench.appraisal else []
        pairs = [(finding.severity, finding.message) for finding in findings]
        self.app.push_screen(HelpScreen([("Checks", pairs or "No faults found.")]))

    def action_help(self) -> None:
        self.app.push_screen(HelpScreen(HELP))

    async def action_save(self, ask_where: bool = False) -> None:
        self._save(ask_where)
        await asyncio.sleep(0)  # lets a dialog open before the next key is read

    @work
    async def _save(self, ask_where: bool) -> None:
        async with self._filing:
            await saving.save(self._host, self.bench.draft, ask_where)
            self.repaint()

    @work
    async def _leave(self, then: Callable[[], object]) -> None:
        async with self._filing:
            if await saving.may_leave(self._host, self.bench.draft):
                then()

    async def action_leave(self) -> None:
        self._leave(lambda: self.dismiss(self.bench.draft.last_saved) if self.is_active else None)
        await asyncio.sleep(0)

    def confirm_quit(self) -> None:
        """For ctrl+q, which the app gets before any screen."""
        if not self._filing.locked() or self.is_active:
            self._leave(self.app.exit)
        elif not self.bench.draft.modified:
            self.app.exit()
