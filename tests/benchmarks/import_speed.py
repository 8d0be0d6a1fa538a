"""How the time to read manifests and latency files grows. Ten times the work should cost at most twelve times."""

import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from timing import GRACELAB, command, in_turns

import sim
from sim.scenario.manifests.draft import draft_scenario

DEPLOYMENT = """---
kind: Deployment
metadata: {{name: shop-{number}}}
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 45
      containers:
        - name: web-{number}
          command: [sh, -c, exec app]
          lifecycle: {{preStop: {{sleep: {{seconds: 5}}}}}}
"""


def manifest(pods):
    return "".join(DEPLOYMENT.format(number=number) for number in range(pods))


def importing(pods):
    text = manifest(pods)
    return lambda _: draft_scenario([("all.yaml", text)], "web-0")


def loading(rows, folder):
    path, draw = folder / f"{rows}.csv", Random(1).lognormvariate
    path.write_text("path,status,duration\n" + "".join(f"/cart,200,{draw(5, 1):.2f}\n" for _ in range(rows)))
    return lambda _: sim.load("interview", {"traffic.api.duration": {"file": path, "column": "duration", "unit": "ms"}})


def growth(label, large, small):
    slow, fast, ratio = in_turns(large, small, 3)
    print(f"{label}: {slow:.2f} s and {fast:.2f} s of CPU, {ratio:.1f}x (target: at most 12x)")


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        growth("2,000 and 200 Deployments", importing(2000), importing(200))
        growth("500,000 and 50,000 latencies", loading(500_000, folder), loading(50_000, folder))
        (folder / "one.yaml").write_text(manifest(1))
        commands = command(GRACELAB, "import", folder / "one.yaml"), command(GRACELAB, "run", "interview")
        imported, ran, _ = in_turns(*commands, 7, clock=time.perf_counter)
        print(
            f"gracelab import: {imported * 1000:.0f} ms (target: 250 ms, as for `run interview`: {ran * 1000:.0f} ms)"
        )


if __name__ == "__main__":
    main()
