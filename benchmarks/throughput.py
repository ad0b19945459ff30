"""Steps a second on one core, with a warm compile cache: medians over seeds.

`API` is processor time in `Run.advance`. `command` is `rlplay run`'s own `train_seconds`, which is wall time
and includes loading the compiled code. `peer` is a jitted JAX loop with the same settings, without its
start-up. Its scripts are not part of rlplay: each takes --steps and --seed, and prints JSON with `sps_cpu`.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from rlplay.debugger.recipe import recipe
from rlplay.debugger.run import Run

ONE_THREAD = {"OMP_NUM_THREADS": "1", "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false"}
TABLE = {"alpha": 0.1, "gamma": 0.99, "epsilon": 0.1}
NETWORK = {
    "hidden": "64x64", "batch": 64, "buffer": 50_000, "lr": 0.001, "epsilon": "1..0.05@5000",
    "warmup": 1000, "train_every": 4, "target_every": 500,
}  # fmt: skip


class Job(NamedTuple):
    env: str
    algorithm: str
    steps: int
    settings: dict[str, Any]
    peer: tuple[str, ...]


JOBS = (
    Job("FrozenLake8x8-v1", "q-learning", 20_000_000, TABLE, ("peer_jax_tabular.py", "frozenlake")),
    Job("CliffWalking-v1", "q-learning", 20_000_000, TABLE, ("peer_jax_tabular.py", "cliff")),
    Job("Taxi-v4", "q-learning", 20_000_000, TABLE, ("peer_jax_tabular.py", "taxi")),
    Job("CartPole-v1", "dqn", 50_000, NETWORK, ("peer_jax_dqn.py",)),
)


def api_rate(job: Job, seed: int) -> float:
    run = Run(recipe(job.env, job.algorithm, job.settings, seed), "compiled")
    run.advance(1)
    begun = time.process_time()
    run.advance(1 + job.steps)
    return job.steps / (time.process_time() - begun)


def reported(command: list[str], job: Job, seed: int) -> dict[str, Any]:
    command = [*command, "--steps", str(job.steps), "--seed", str(seed)]
    finished = subprocess.run(command, capture_output=True, text=True, env=os.environ | ONE_THREAD)
    if finished.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{finished.stderr}")
    return json.loads(finished.stdout.splitlines()[-1])


def command_rate(job: Job, seed: int) -> float:
    settings = [f"-s{name}={value}" for name, value in job.settings.items()]
    command = [sys.executable, "-m", "rlplay", "run", job.env, "-a", job.algorithm, "--json", *settings]
    return job.steps / reported(command, job, seed)["train_seconds"]


def peer_rate(job: Job, seed: int, folder: Path, python: str) -> float:
    return reported([python, str(folder / job.peer[0]), *job.peer[1:]], job, seed)["sps_cpu"]


def shown(rate: float) -> str:
    return f"{rate / 1e6:.1f}M" if rate >= 1e6 else f"{rate / 1e3:.1f}k"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--peers", type=Path, default=os.environ.get("RLPLAY_PEERS"), help="their folder [RLPLAY_PEERS]"
    )
    parser.add_argument(
        "--peer-python",
        default=os.environ.get("RLPLAY_PEER_PYTHON", sys.executable),
        help="an interpreter that has JAX [RLPLAY_PEER_PYTHON]",
    )
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    row = "{:<18}{:<12}{:>12}{:>9}{:>9}" + ("{:>9}{:>10}{:>14}" if options.peers else "")
    print(row.format("world", "algorithm", "steps", "API", "command", "peer", "API/peer", "command/peer"))
    for job in JOBS:
        rounds = []
        for seed in range(options.repeats):
            peer = [peer_rate(job, seed, options.peers, options.peer_python)] if options.peers else []
            rounds.append([api_rate(job, seed), command_rate(job, seed), *peer])
        rates = [median(column) for column in zip(*rounds, strict=True)]
        ratios = [f"{rate / rates[-1]:.2f}" for rate in rates[:2]]
        print(row.format(job.env, job.algorithm, f"{job.steps:,}", *map(shown, rates), *ratios), flush=True)


if __name__ == "__main__":
    main()
