"""The Update pane: the pseudocode, and under each line what it came to in this step."""

from typing import ClassVar

from textual.binding import BindingType

from rlplay.events import CLOSE, FIT, REPLAY, SKIP, STORE, UPDATE
from rlplay.ui.canvas import Canvas, Span, width_of
from rlplay.ui.panes.pane import ARROWS, Pane
from rlplay.ui.view import View
from rlplay.ui.working import ESSENTIAL, Entry, Working


class UpdatePane(Pane):
    NAME = "Update"
    BINDINGS: ClassVar[list[BindingType]] = [*ARROWS]

    def draw(self, canvas: Canvas, view: View) -> None:
        moment, palette = view.moment, canvas.palette
        run = moment.run
        absent = {STORE} if not moment.buffer else set()
        absent |= set() if hasattr(run.agent, "buffer") else {REPLAY}
        current = UPDATE if moment.beat.kind == SKIP else moment.beat.kind
        so_far = moment.beats[: None if moment.beat_index is None else moment.beat_index + 1]
        reached = {UPDATE if beat.kind == SKIP else beat.kind for beat in so_far}
        if UPDATE in reached:
            reached.add(CLOSE)
        working = Working(
            moment, palette, canvas.width - 4, None if self.cursor is not None else canvas.height
        )
        entries: list[Entry] = []
        for kind, text in run.algorithm.pseudocode:
            if kind in absent:
                continue
            colour = palette.accent if kind == current else palette.text if kind in reached else palette.muted
            code = [
                Span("▶ " if kind == current else "  ", palette.accent),
                Span(text, colour, kind == current),
            ]
            details = working.of(kind, kind in reached)
            need = ESSENTIAL if kind == current else 6 if kind in (UPDATE, FIT) else 4
            gap = max(len(line) for _, line in run.algorithm.pseudocode) + 4 - width_of(code)
            if len(details) == 1 and width_of(code) + gap + width_of(details[0].line) <= canvas.width:
                entries.append(Entry([*code, Span(" " * gap), *details[0].line], max(need, details[0].need)))
            else:
                entries += [
                    Entry(code, need),
                    *(Entry([Span("    "), *line], need) for line, need in details),
                ]
        if not moment.step:
            entries += [
                Entry([], 1),
                Entry([Span("  Press s for the first beat, or space to run.", palette.muted)], 2),
            ]
        if not run.learning:
            self.caption = "learning is off"
        elif moment.beats:
            self.caption = f"beat {len(so_far)} of {len(moment.beats)}"
        if self.cursor is None:
            # What is least needed goes first, from the bottom up. Scrolling brings it all back.
            ranked = sorted(range(len(entries)), key=lambda index: -entries[index].need)
            entries = [entries[index] for index in sorted(ranked[: canvas.height])]
        else:
            self.top = self.cursor = max(0, min(self.cursor, len(entries) - canvas.height))
            entries = entries[self.top :]
        for y, entry in enumerate(entries[: canvas.height]):
            canvas.line(0, y, entry.line)
