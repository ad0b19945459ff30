"""A terminal playground and debugger for reinforcement learning."""

import sys


def register() -> None:
    """Make levels known to Gymnasium, as `gymnasium.make("rlplay:Level-v0", level=name_or_path)`."""
    import gymnasium

    if "Level-v0" not in gymnasium.registry:
        gymnasium.register("Level-v0", entry_point="rlplay.level_env:LevelEnv")


# Importing Gymnasium just to register would slow the start of every command.
if "gymnasium" in sys.modules:
    register()
