"""The window's own process. It ends when the user closes the window, or the app its pipe."""

import os
import sys

from rlplay.errors import UserError
from rlplay.window import require


def main() -> None:
    if sys.platform != "win32":
        os.nice(5)  # where cores are few, the run comes first
    try:
        require("The window", "pygame")
        from rlplay.window.viewer import watch

        watch()
        print("end The window was closed. Press p to open it again.")
    except UserError as error:
        print(f"end {error}")


if __name__ == "__main__":
    main()
