"""What the editor's panels share: the draft, what is in hand, and the latest appraisal."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rlplay.catalog import Source, bundled_levels
from rlplay.errors import UserError
from rlplay.levelfile.draft import Draft
from rlplay.levelfile.editing import Cell, brushes, plain_symbol
from rlplay.levelfile.level import GridLevel, TileRule
from rlplay.levelfile.meaning import MAZE, family_of, is_known, payoff_of, tile_of
from rlplay.text import number, one_line

if TYPE_CHECKING:
    from rlplay.ui.editor.appraisal import Appraisal, Plan


def draft_of(source: Source) -> Draft:
    if source.text is None:
        raise UserError(
            f"{one_line(source.name)}: a Gymnasium task has no map to paint. "
            "Start a level of your own with: rlplay edit my-level.toml"
        )
    copy_as = f"my-{source.name}.toml" if source.name in bundled_levels() else None
    return Draft(source.text, source.filename, source.tiles, copy_as)


@dataclass
class Bench:
    draft: Draft
    stage_number: int = 0  # which of the level's timed changes is shown; 0 for none
    brush: str = ""
    cursor: Cell = (0, 0)
    show_plan: bool = True
    appraisal: "Appraisal | None" = None  # may be of an earlier edit
    solving: bool = True

    def __post_init__(self) -> None:
        self.brush = plain_symbol(self.stage, "wall") or brushes(self.stage)[0]

    def settle(self) -> None:
        """After a resize or an undo, the cursor's cell or the brush's tile may be gone."""
        (row, column), (rows, columns) = self.cursor, self.level.map.cells.shape
        self.cursor = min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)
        if not is_known(self.brush, self.stage.tiles, MAZE):
            self.brush = brushes(self.stage)[0]

    @property
    def level(self) -> GridLevel:
        return self.draft.level

    @property
    def stage(self) -> GridLevel:
        return self.level.stages()[self.stage_number]

    @property
    def brushes(self) -> list[str]:
        return list(dict.fromkeys([*brushes(self.stage), self.brush]))

    @property
    def plan(self) -> "Plan | None":
        plan = self.appraisal.plan if self.appraisal else None
        return plan if plan and plan.v.shape == self.level.map.cells.shape else None

    def tiles(self, symbols: list[str] | tuple[str, ...]) -> list[TileRule]:
        stage, family = self.stage, family_of(self.level)
        return [tile_of(symbol, stage, family) for symbol in symbols]


def meaning(symbol: str, tile: TileRule) -> str:
    """In as few words as will do: "goal, pays 1"."""
    special_floor = tile.kind == "floor" and (tile.jump or tile.reward is not None or tile.slip is not None)
    parts = (
        [] if special_floor else ["ends" if tile.ends and payoff_of(symbol) is not None else str(tile.kind)]
    )
    if tile.jump:
        parts.append(f"to {one_line(tile.jump)}")
    if tile.reward is not None:
        parts.append(f"pays {number(tile.reward)}")
    if tile.slip is not None:
        parts.append(f"slip {number(tile.slip, 2)}")
    if tile.ends != (tile.kind in ("goal", "hole")):
        parts.append("ends" if tile.ends else "goes on")
    return ", ".join(parts)
