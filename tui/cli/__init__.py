"""The command line.

Each command has a module `<name>_command.py` with a function `command`. None imports Textual until it opens a screen,
which keeps the commands that only print quick to start.
"""
