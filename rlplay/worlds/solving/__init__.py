"""The workings of `rlplay.worlds.solver`."""
