"""Lanes, comparison and exports, small and large. Run by hand: `python tests/benchmarks/export_speed.py`."""

from msgspec.structs import replace
from timing import seconds

import sim
from sim.analysis.compare import compare
from sim.analysis.lanes import timeline_of
from sim.trace.trace import Measurement
from tui.compare.board import TABS, Board
from tui.compare.lanes import PairedLanes
from tui.export.page import page
from tui.export.perfetto import perfetto
from tui.export.slide import slide

SIZES = (200, 20_000, 200_000)
MOST_GROWTH = 12  # for ten times the work
MOST_FOR_A_KEY = 0.05


def runs(requests):
    """The model, the same run as if it were measured, and one in which every request differs."""
    crowd = max(2, requests // 500)
    changes = {"traffic.api.in_flight": requests, "jobs.consumers": crowd, "children.count": crowd}
    scenario = sim.load("interview", changes)
    measured = replace(sim.simulate(scenario), source="real", measurement=Measurement(speed=10))
    return sim.simulate(scenario), measured, replace(sim.simulate(scenario, seed=2), measurement=Measurement(speed=10))


WORK = {
    "lanes": lambda model, _, __: timeline_of(model),
    "compare, alike": lambda model, alike, _: compare(model, alike).first,
    "compare, all different": lambda model, _, other: compare(model, other).first,
    "open the comparison": lambda model, _, other: Board(PairedLanes(compare(model, other))).draw(140, 40),
    "svg": lambda model, _, __: slide(model),
    "html": lambda model, _, __: page(model),
    "perfetto": lambda model, _, __: sum(map(len, perfetto(model))),
}


def slowest_tab(model, other):
    board, times = Board(PairedLanes(compare(model, other))), []
    board.draw(140, 40)
    for board.tab in TABS:
        times.append(seconds(board.draw, 140, 40))
    return max(times)


def main():
    traces = [runs(size) for size in SIZES]
    print(f"{'CPU time, best of 3; requests:':32}" + "".join(f"{size:>11,}" for size in SIZES))
    for name, work in WORK.items():
        times = [min(seconds(work, *each) for _ in range(3)) for each in traces]
        growth = f"   ×{times[2] / times[1]:.1f} for ten times the work (target: at most ×{MOST_GROWTH})"
        print(f"{name:32}" + "".join(f"{time * 1000:8.0f} ms" for time in times) + growth)
    times = [slowest_tab(model, other) for model, _, other in traces]
    target = f"   (target: at most {MOST_FOR_A_KEY * 1000:.0f} ms)"
    print(f"{'draw the slowest tab':32}" + "".join(f"{time * 1000:8.1f} ms" for time in times) + target)


if __name__ == "__main__":
    main()
