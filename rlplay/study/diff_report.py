"""A comparison of two agents, for people and as JSON."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rlplay.parts.settings import as_json, written
from rlplay.study.diff import PLANTED, Change, Comparison, Difference
from rlplay.study.mistakes import likely_mistake
from rlplay.text import counted, finite_or_none, number, one_line, printable

_PLANTED_NOTE = (
    f"They agree while terminal states are worth 0. For this test those were set to {PLANTED:g}, since in "
    "worlds such as CartPole the state after an ending does have a value."
)


def _numbers(change: Change | None) -> dict[str, Any] | None:
    if not change:
        return None
    update = change.updates[-1]
    terms = {key: finite_or_none(update[key]) for key in ("bootstrap", "target")}
    ends = {"before": finite_or_none(change.before), "after": finite_or_none(change.after)}
    return {
        "step": change.step,
        "updates": len(change.updates),
        **terms,
        "alpha": float(update["rate"]),
        **ends,
    }


def as_document(comparison: Comparison) -> dict[str, Any]:
    mine, reference, found = comparison.mine, comparison.reference, comparison.difference
    document = {
        "env": printable(mine.recipe.source.name),
        "mine": printable(mine.algorithm.name),
        "reference": printable(reference.algorithm.name),
        "seed": mine.recipe.seed,
        "settings": {name: as_json(value) for name, value in (mine.settings | reference.settings).items()},
        "steps": found.step if found else comparison.steps,
        "updates_agreed": comparison.updates,
        "difference": None,
    }
    if found:
        world, row, mistake = mine.world, found.episode[-1], likely_mistake(comparison)
        document["difference"] = {
            "step": found.step,
            "episode": int(row["episode"]),
            "state": world.label(found.entry[0]),
            "action": world.actions[found.entry[1]],
            "transition": {
                "state": world.label(int(row["state"])),
                "action": world.actions[row["action"]],
                "reward": finite_or_none(row["reward"]),
                "next_state": world.label(int(row["next_state"])),
                "terminated": bool(row["terminated"]),
                "truncated": bool(row["truncated"]),
            },
            "mine": _numbers(found.mine),
            "reference": _numbers(found.reference),
            "terminal_values": PLANTED if found.planted else 0.0,
            "mistake": mistake._asdict() if mistake else None,
        }
    return document


def print_comparison(comparison: Comparison) -> None:
    console, found = Console(markup=False, highlight=False, emoji=False), comparison.difference
    mine, reference = comparison.mine, comparison.reference
    facts = f" · {mine.algorithm.title} against {reference.algorithm.title} · seed {mine.recipe.seed}"
    console.print(Text.assemble((one_line(mine.recipe.source.name), "bold"), facts))
    settings = (f"{name}={written(value)}" for name, value in (mine.settings | reference.settings).items())
    console.print(one_line("  ".join(settings)), style="dim")
    if not found:
        agreed = f" {counted(comparison.updates, 'update')} agreed in {counted(comparison.steps, 'step')}."
        console.print(Text.assemble(("\nNo difference.", "bold green"), agreed))
        if not mine.tally.place[0]["rewarded"] or not mine.episodes:
            console.print("That shows little without a reward and an ending. Raise --steps.", style="yellow")
        return
    world, row = mine.world, found.episode[-1]
    heading = f"\nThey part at step {found.step:,}, in episode {row['episode']:,}."
    console.print(heading, style="bold red")
    if found.planted:
        console.print(_PLANTED_NOTE)
    ending = ", the end" if row["terminated"] else ", time limit" if row["truncated"] else ""
    move = f"s = {world.title(int(row['state']))}, a = {world.action_names[row['action']]}"
    outcome = f"r = {number(row['reward'])}, s′ = {world.title(int(row['next_state']))}{ending}"
    console.print(one_line(f"That step: {move}, {outcome}"))
    following = zip(world.action_names, found.q[row["next_state"]], strict=True)
    if len(world.actions) <= 10 and found.entry == (row["state"], row["action"]):
        console.print(
            one_line("Q(s′,·)  " + ", ".join(f"{name}: {number(value)}" for name, value in following))
        )
    console.print()
    console.print(_side_by_side(comparison, found))
    if mistake := likely_mistake(comparison):
        console.print(
            Text.assemble((f"\nLikely mistake in {mine.algorithm.title}: ", "bold yellow"), mistake.message)
        )


def _side_by_side(comparison: Comparison, found: Difference) -> Table:
    world, sides = comparison.mine.world, [_numbers(found.mine), _numbers(found.reference)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(
        Text(one_line(f"Q({world.title(found.entry[0])}, {world.action_names[found.entry[1]]})"))
    )
    for run in (comparison.mine, comparison.reference):
        table.add_column(Text(run.algorithm.title), justify="right")
    for key in ("updates", "before", "bootstrap", "target", "alpha", "after"):
        # Enough figures to show where two close numbers differ.
        cells = ["" if not side or side[key] is None else number(side[key], 10) for side in sides]
        if key == "after":
            cells = [
                number(change.after, 10) if change else "unchanged"
                for change in (found.mine, found.reference)
            ]
        if key != "updates" or cells != ["1", "1"]:
            table.add_row(key, *cells, style="bold" if all(cells) and cells[0] != cells[1] else "")
    return table
