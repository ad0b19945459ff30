"""Time and memory to load and solve large mazes, and to refuse files past a limit.

Run with `python -m benchmarks.levels`. Each measurement has a process of its own.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

MEASURE = """
import json, resource, sys, time
from rlplay.catalog import find
from rlplay.worlds.solver import solve
solve(find(sys.argv[2]).open().model, 1)  # leaves imports out of the timing
begun = time.perf_counter()
world = find(sys.argv[1]).open()
loaded = time.perf_counter()
value = solve(world.model, world.gamma).start_value
solved = time.perf_counter()
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps([world.n_states, loaded - begun, solved - loaded, peak, value]))
"""


def open_field(size: int) -> np.ndarray:
    return np.full((size, size), ".")


def scattered(size: int) -> np.ndarray:
    """A quarter walls, with a clear way along the top and down the right."""
    cells = np.where(np.random.default_rng(0).random((size, size)) < 0.25, "#", ".")
    cells[0], cells[:, -1] = ".", "."
    return cells


def winding(size: int) -> np.ndarray:
    """One corridor through every second row: about the longest route that a map can hold."""
    cells = open_field(size)
    cells[1:-1:2] = "#"
    cells[1::4, -1], cells[3::4, 0] = ".", "."
    return cells


def saved(cells: np.ndarray, path: Path, separator: str = "") -> str:
    cells[0, 0], cells[-1, -1] = "S", "G"
    path.write_text("\n".join(separator.join(row) for row in cells.tolist()))
    return str(path)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tiny = saved(open_field(2), folder / "tiny.txt")
        print(f"{'maze':<10}{'side':>6}{'states':>11}{'load s':>8}{'solve s':>9}{'peak MB':>9}{'value':>10}")
        for draw in (open_field, scattered, winding):
            for size in (100, 300, 1000):
                command = [sys.executable, "-c", MEASURE, saved(draw(size), folder / "maze.txt"), tiny]
                states, load, solve, peak, value = json.loads(subprocess.check_output(command))
                print(
                    f"{draw.__name__:<10}{size:>6}{states:>11,}{load:>8.2f}{solve:>9.2f}{peak:>9.0f}{value:>10,.0f}"
                )

        print("\n`rlplay check` from start to refusal:")
        for size, filename, separator in (
            (1001, "a.txt", ""),
            (2000, "a.txt", ""),
            (2000, "a.csv", ","),
            (4200, "a.txt", ""),
        ):
            path = saved(open_field(size), folder / filename, separator)
            begun = time.perf_counter()
            result = subprocess.run(
                [sys.executable, "-m", "rlplay", "check", path], capture_output=True, text=True
            )
            seconds = time.perf_counter() - begun
            print(f"{size}x{size} {seconds:5.2f} s  {result.stderr.strip().replace(name, '')}")


if __name__ == "__main__":
    main()
