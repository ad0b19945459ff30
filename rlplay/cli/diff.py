"""`rlplay diff`: the first update on which two agents part."""

import json
from typing import Any

import click

from rlplay.cli.options import json_option, seed_option, settings_option, world_options
from rlplay.text import printable


@click.command("diff", short_help="Find the first update where your algorithm differs from another.")
@click.argument("env")
@click.option(
    "-a", "--algorithm", "algorithms", multiple=True, metavar="ALGO", help="Yours, then the reference."
)
@click.option(
    "--steps", type=click.IntRange(1, 10**9), default=10_000, metavar="N", show_default=True,
    help="Compare N steps.",
)  # fmt: skip
@settings_option
@seed_option
@world_options
@json_option
@click.pass_context
def command(
    ctx: click.Context,
    env: str,
    algorithms: tuple[str, ...],
    steps: int,
    settings: dict[str, str],
    seed: int | None,
    tiles: dict[str, str],
    env_args: dict[str, Any],
    as_json: bool,
) -> None:
    """Feed two agents the same experience of ENV, and show the first update where they differ.

    \b
    rlplay diff cliff -a mine.py:MySarsa -a sarsa

    Settings that both have take the reference's defaults. The exit status is 1 if they differ.
    """
    if len(algorithms) != 2:
        raise click.UsageError("Give -a twice, as in: -a mine.py:MySarsa -a sarsa")

    from rlplay.debugger.recipe import recipe
    from rlplay.study.diff import compare
    from rlplay.study.diff_report import as_document, print_comparison
    from rlplay.worlds.foreign.faults import Fault

    mine, reference = (recipe(env, name, settings, seed, tiles, env_args) for name in algorithms)
    try:
        comparison = compare(mine, reference, steps)
    except Fault as error:
        click.echo(printable(str(error)), err=True)
        ctx.exit(1)
    if as_json:
        click.echo(json.dumps(as_document(comparison)))
    else:
        print_comparison(comparison)
    ctx.exit(1 if comparison.difference else 0)
