import json

from click.testing import CliRunner

from rlplay.agents import ALGORITHMS
from rlplay.catalog import bundled_levels
from rlplay.cli import main
from rlplay.parts.settings import SETTINGS
from rlplay.worlds.gym.known import KNOWN


def test_everything_is_listed_and_described():
    listed = json.loads(CliRunner().invoke(main, ["list", "--json"]).stdout)
    names = {section: [entry["name"] for entry in entries] for section, entries in listed.items()}
    assert names == {
        "worlds": [*bundled_levels(), *KNOWN],
        "algorithms": [*ALGORITHMS],
        "settings": [*SETTINGS],
    }
    assert all(entry["description"] for entries in listed.values() for entry in entries)
    has = {entry["name"]: set(entry["settings"]) for entry in listed["algorithms"]}
    assert set.union(*has.values()) == set(SETTINGS) and "alpha" in has["sarsa"] - has["dqn"]

    page = CliRunner().invoke(main, ["list"]).stdout
    assert all(f"\n  {name} " in page for section in names.values() for name in section)
