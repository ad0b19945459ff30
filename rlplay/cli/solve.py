"""`rlplay solve`: the exact values of a finite world."""

from contextlib import suppress
from typing import Any, Literal

import click

from rlplay.cli.options import json_option, settings_option, world_options
from rlplay.errors import UserError


def _gamma(settings: dict[str, str]) -> float | None:
    if others := sorted(settings.keys() - {"gamma"}):
        raise UserError(f"-s {others[0]}: nothing is learned in `solve`, so its only setting is gamma.")
    if "gamma" not in settings:
        return None
    with suppress(ValueError):
        if 0 <= (gamma := float(settings["gamma"])) <= 1:
            return gamma
    raise UserError(f"-s gamma={settings['gamma']}: gamma must be a number from 0 to 1, such as 0.9.")


@click.command(short_help="Compute a finite world's exact values and best actions.")
@click.argument("env")
@click.option(
    "--policy", type=click.Choice(["optimal", "random"]), default="optimal", show_default=True,
    help="Whose values: the best policy's, or those of choosing every action equally often.",
)  # fmt: skip
@click.option(
    "--sweeps", type=click.IntRange(0, 10**6), metavar="K",
    help="Show the values after K synchronous sweeps from zero.",
)  # fmt: skip
@settings_option
@world_options
@json_option
def command(
    env: str,
    policy: Literal["optimal", "random"],
    sweeps: int | None,
    settings: dict[str, str],
    tiles: dict[str, str],
    env_args: dict[str, Any],
    as_json: bool,
) -> None:
    """Compute the exact values and best actions of ENV, as it is at step 0 and with no time limit.

    The only setting is the discount, as in `-s gamma=0.9`.
    """
    from rlplay.catalog import find
    from rlplay.study.solution_report import json_pieces, print_solution
    from rlplay.worlds.solver import solve

    gamma = _gamma(settings)
    world = find(env, tiles, env_args).open()
    for warning in world.warnings:
        click.echo(f"warning: {warning}", err=True)
    if world.model is None:
        raise UserError(
            f"{env}: only a world with a finite table of outcomes can be solved exactly. "
            f"Learn it instead: rlplay run {env}"
        )
    gamma = world.gamma if gamma is None else gamma
    solution = solve(world.model, gamma, policy, sweeps)
    if as_json:
        for piece in json_pieces(world, solution, gamma):
            click.echo(piece, nl=False)
    else:
        print_solution(world, solution, gamma, policy, sweeps)
