"""Where the `gracelab` command starts."""

import sys
from importlib import import_module

from tui.cli.status import INTERRUPTED


def start() -> None:
    """Imports are most of a short command's life, so Ctrl-C and a broken installation must end cleanly there too."""
    try:
        from tui.cli.ending import end_cleanly

        end_cleanly(lambda: import_module("tui.cli.main").main())
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    start()
