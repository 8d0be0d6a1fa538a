"""Where the recordings of a real kubelet and real proxies are. docs/reference/recordings.md describes them."""

import json
import os
from pathlib import Path

STORED = Path(__file__).parents[1] / "fixtures"
# `make record` sets RECORDINGS, to hold the model to fresh recordings in place of the stored ones.
FOLDER = Path(os.environ.get("RECORDINGS", STORED))


def read_recording(part, name, folder=FOLDER):
    return json.loads((folder / part / f"{name}.json").read_text(encoding="utf-8"))
