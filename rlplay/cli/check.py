"""`rlplay check`: how a world was read, and what is wrong with it."""

import json
from typing import Any

import click

from rlplay.cli.options import json_option, seed_option, world_options


@click.command("check")
@click.argument("env")
@world_options
@seed_option
@json_option
@click.pass_context
def command(
    ctx: click.Context,
    env: str,
    tiles: dict[str, str],
    env_args: dict[str, Any],
    seed: int | None,
    as_json: bool,
) -> None:
    """Show how a world was read, and what is wrong with it.

    Whole episodes are played at random, for up to 10,000 steps or 3 seconds.
    The exit status is 1 if a finding is an error, and 2 if the file cannot be read as a level.
    """
    from rlplay.catalog import find
    from rlplay.study.inspection import inspect

    inspection = inspect(find(env, tiles, env_args), seed or 0)
    if as_json:
        click.echo(json.dumps(inspection.as_json(), allow_nan=False))
    else:
        from rlplay.cli.check_page import print_page

        print_page(inspection)
    ctx.exit(int(any(finding.severity == "error" for finding in inspection.findings)))
