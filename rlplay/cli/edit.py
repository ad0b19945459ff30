"""`rlplay edit`: paint a grid level and set its rules."""

import click

from rlplay.cli.options import tile_option


@click.command("edit")
@click.argument("level")
@tile_option
def command(level: str, tiles: dict[str, str]) -> None:
    """Paint a grid level, with its optimal policy drawn as you go.

    LEVEL is a level file, a file to create, or a bundled level to start a copy from.
    """
    from rlplay.catalog import find

    find(level, tiles)
