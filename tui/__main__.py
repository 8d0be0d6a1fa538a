"""Where the `gracelab` command starts."""

import sys

INTERRUPTED = 130


def start() -> None:
    try:
        from tui.cli.main import main  # inside, since imports are most of a short command's life

        main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    start()
