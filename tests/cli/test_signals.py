import json
import os
import signal
import subprocess
import sys
import time

import pytest

from rlplay.debugger import saved

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")

# The same command, except that it leaves no compiler running behind it.
RUN = [
    sys.executable, "-c",
    "from rlplay.engine import stepper; stepper.WORTH_COMPILING = 1e99; from rlplay.cli import main; main()",
    "run", "corridor",
]  # fmt: skip


@pytest.mark.parametrize("kind", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_still_writes_everything(kind, tmp_path):
    words = "--steps 1000000000000 --json --trace t.jsonl --csv e.csv --save a.rlplay"
    trace, deadline = tmp_path / "t.jsonl", time.monotonic() + 60
    child = subprocess.Popen(
        [*RUN, *words.split()], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    try:
        while not (trace.exists() and trace.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.02)
        child.send_signal(kind)
        out, errors = child.communicate(timeout=60)
    finally:
        child.kill()
    result = json.loads(out)
    assert (child.returncode, errors, result["interrupted"]) == (128 + kind, b"", True)
    steps = [json.loads(line)["step"] for line in trace.read_text().splitlines()]
    assert steps == list(range(1, result["steps"] + 1)) != []
    assert len((tmp_path / "e.csv").read_text().splitlines()) == 1 + result["episodes"]
    assert saved.load(tmp_path / "a.rlplay").run.step == result["steps"]


def test_a_terminal_gets_a_progress_bar_and_stdout_stays_clean():
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    done = subprocess.run(
        [*RUN, "--steps", "500", "--json"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=environment,
        timeout=60,
    )
    shown = os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert json.loads(done.stdout)["steps"] == 500 and b"%" in shown and b"steps" in shown
