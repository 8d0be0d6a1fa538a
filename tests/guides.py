"""Follows a guide as its reader would: `follow("operator/grace-budget.md", tmp_path)`.

- A fenced block with `title="NAME"` after its language is saved as that file.
- In a `console` block, each `$ ` line is run by the shell, in order. It must exit with 0, or with N if it ends in
  `# exits N`. One that ends in `# opens a screen` is not run.
- The lines under a command must be in its output, in that order. Spacing is ignored, and `...` stands for any text.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def follow(guide, folder):
    """Returns the finished process of each command. `guide` is a name under docs/, or a full path."""
    finished = []
    for language, name, body in BLOCK.findall((DOCS / guide).read_text(encoding="utf-8")):
        if name:
            (folder / name).write_text(body, encoding="utf-8")
        elif language == "console":
            steps = [step for step in COMMAND.findall(body) if not step[0].endswith("# opens a screen")]
            finished += [_run(command, shown, folder) for command, shown in steps]
    assert finished, f"{guide} has no command to run"
    return finished


def _run(command, shown, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "COLUMNS": "100"}
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=120
    )
    output = done.stderr + done.stdout
    status = re.search(r"# exits (\d+)$", command)
    assert done.returncode == (int(status[1]) if status else 0), f"$ {command}\n{output}"
    rest = "".join(output.split())
    for piece in re.split(r"\n|\.\.\.", shown):
        wanted = "".join(piece.split())
        assert wanted in rest, f"$ {command}\ndoes not print {piece!r} where the guide has it:\n{output}"
        rest = rest[rest.index(wanted) + len(wanted) :]
    return done
