"""Run the named benchmarks, or all of them: every module here that has a `main()`."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def available() -> list[str]:
    modules = sorted(FOLDER.glob("[!_]*.py"))
    return [path.stem for path in modules if re.search(r"^def main\(", path.read_text("utf-8"), re.MULTILINE)]


def main() -> None:
    known = available()
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(known))
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no benchmark is called {unknown[0]}. There are: {', '.join(known)}.")
    failed = []
    for name in names:
        print(f"\n== {name}", flush=True)
        # A process each, so that none inherits another's imports or memory.
        command = [sys.executable, "-c", f"from benchmarks.{name} import main; main()"]
        if subprocess.run(command, cwd=FOLDER.parent, check=False).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
