"""What surrounds the map: the heading, the tiles to paint with, the rules and the verdict."""

import textwrap
from dataclasses import asdict
from functools import partial

from textual.message import Message

from rlplay.levelfile.meaning import family_of, rules_of
from rlplay.levelfile.typed import as_typed
from rlplay.text import counted, number, one_line
from rlplay.ui.canvas import Canvas, Line, Span, width_of
from rlplay.ui.columns import shortened
from rlplay.ui.editor.bench import Bench, meaning
from rlplay.ui.surface import Surface


class Panel(Surface):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench = bench

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def paint(self) -> None:
        canvas = self.blank()
        if canvas.width > 4 and canvas.height:
            self.draw(canvas)
        self.show(canvas)

    def on_resize(self) -> None:
        self.paint()


class Heading(Panel):
    def draw(self, canvas: Canvas) -> None:
        draft, palette = self.bench.draft, canvas.palette
        canvas.fill(0, 0, canvas.width, 1, palette.panel)
        state = Span("saved ", palette.muted)
        if draft.modified or draft.is_new:
            state = Span("● unsaved edits " if draft.modified else "not saved yet ", palette.updated)
        x = canvas.text(0, 0, " rlplay edit ", palette.background, True, palette.accent)
        x = canvas.text(x + 1, 0, shortened(draft.level.name, canvas.width // 3), bold=True)
        path, room = one_line(str(draft.path)), max(2, canvas.width - x - len(state.text) - 5)
        right = [Span(f"{path if len(path) <= room else '…' + path[1 - room :]} · ", palette.muted), state]
        canvas.line(canvas.width - width_of(right), 0, right)


class Picked(Message):
    def __init__(self, symbol: str) -> None:
        super().__init__()
        self.symbol = symbol


class TileList(Panel):
    _top = 0  # the first tile on screen

    def draw(self, canvas: Canvas) -> None:
        bench, palette = self.bench, canvas.palette
        symbols = bench.brushes
        chosen = symbols.index(bench.brush)
        room = canvas.height - (len(symbols) > canvas.height > 1)
        top = self._top = max(0, chosen + 1 - room, min(self._top, chosen, len(symbols) - room))
        shown = symbols[top : top + room]
        size = min(6, max(width_of([Span(symbol)]) for symbol in shown))
        hues = {"goal": palette.good, "hole": palette.bad, "cliff": palette.bad, "start": palette.state}
        for y, (symbol, tile) in enumerate(zip(shown, bench.tiles(shown), strict=True)):
            index = top + y
            if index == chosen:
                canvas.fill(0, y, canvas.width, 1, palette.panel)
                canvas.text(0, y, "▶", palette.accent)
            canvas.text(2, y, str(index + 1) if index < 9 else "", palette.accent)
            canvas.text(4, y, shortened(symbol or "␣", size), tile.colour or hues.get(str(tile.kind)), True)
            words = shortened(meaning(symbol, tile), max(1, canvas.width - size - 5))
            canvas.text(size + 5, y, words, None if index == chosen else palette.muted)
            self.clickable(0, y, canvas.width, partial(self.post_message, Picked(symbol)))
        if len(shown) < len(symbols):
            canvas.text(4, room, f"{len(symbols) - len(shown):,} more: tab", palette.muted)


class RuleList(Panel):
    def draw(self, canvas: Canvas) -> None:
        rules = asdict(rules_of(self.bench.stage, family_of(self.bench.level)))
        for y, (name, value) in enumerate(rules.items()):
            canvas.text(1, y, name, canvas.palette.muted)
            canvas.text(14, y, shortened(as_typed(name, value) or "none", max(1, canvas.width - 14)))
            self.clickable(
                0, y, canvas.width, partial(self.screen.call_later, self.screen.run_action, "rules")
            )


class Verdict(Panel):
    def draw(self, canvas: Canvas) -> None:
        bench, palette = self.bench, canvas.palette
        findings = bench.appraisal.findings if bench.appraisal else []
        looks = {"error": ("✗", palette.bad), "warning": ("!", palette.updated), "note": ("·", palette.muted)}
        lines: list[Line] = []
        if plan := bench.plan:
            value = Span(number(plan.start_value, 6), bold=True)
            states = Span(f" from the start · {counted(plan.n_states, 'state')}", palette.muted)
            lines.append([Span("  Optimal value ", palette.muted), value, states])
        if plan and not findings:
            lines.append([Span("✓ No faults found.", palette.good)])
        for finding in findings:
            sign, colour = looks[finding.severity]
            for index, text in enumerate(textwrap.wrap(finding.message, max(10, canvas.width - 4))):
                lines.append([Span("  " if index else f"{sign} ", colour, True), Span(text, colour)])
        if len(lines) > canvas.height and plan:
            del lines[0]
        if len(lines) > canvas.height:
            lines[canvas.height - 1] = [Span("  … press c to read it all", palette.muted)]
        for y, spans in enumerate(lines):
            canvas.line(1, y, spans)
