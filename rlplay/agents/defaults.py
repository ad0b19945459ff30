"""Starting points that the tabular algorithms share."""

from typing import Any

from rlplay.worlds.world import World


def is_certain(world: World) -> bool:
    """Whether an action always has the same result, so that one sample tells all."""
    return world.model is not None and len(world.model.pair) == world.model.available.sum()


def table_steps(world: World) -> int:
    if world.kind == "continuous":
        return 2_000_000
    return 100_000 if is_certain(world) and world.n_states <= 200 else 1_000_000


def td_defaults(world: World) -> dict[str, Any]:
    if world.kind == "continuous":
        return {"alpha": "0.3..0.02@1000000", "epsilon": "0.5..0.01@500000", "q0": 0}
    if is_certain(world):
        return {"alpha": 0.5, "epsilon": 0.1, "q0": 0}
    return {"alpha": "0.2..0.01@200000", "epsilon": "1..0.1@50000", "q0": 0}
