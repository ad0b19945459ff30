import shlex
from pathlib import Path

from click.testing import CliRunner

from rlplay.cli import main

ROOT = Path(__file__).parents[2]
EXAMPLE = f"{ROOT}/examples/my_sarsa.py:MySarsa"


def agent(name):
    return f"{Path(__file__).with_name('agents.py')}:{name}"


def invoke(words, *algorithms):
    chosen = [word for name in algorithms for word in ("-a", name)]
    return CliRunner().invoke(main, [*shlex.split(words), *chosen], catch_exceptions=False)
