"""Holds the model against the reference. By hand, on many seeds: python -m tests.model.reference.compare 50000"""

import sys
from collections import Counter

from msgspec.structs import asdict

import sim
from tests.model.reference import pod
from tests.model.reference.scenarios import scenario


def described(event):
    """An event without its id, which depends on the order of unrelated things within one instant."""
    return event and (event.at, event.kind, event.subject, event.thread, event.signal, event.detail, event.value)


def rows(trace):
    return [asdict(request) | {"cause": described(trace.cause_of(request))} for request in trace.requests]


def events(trace):
    return Counter(map(described, trace.events))


def main(seeds):
    requests, differing = 0, []
    for seed in range(seeds):
        played = scenario(seed)
        model, reference = sim.simulate(played), pod.simulate(played)
        requests += len(reference.requests)
        if rows(model) != rows(reference) or events(model) != events(reference):
            differing.append(seed)
    print(f"{seeds} scenarios, {requests} requests; {len(differing)} scenarios differ", *differing[:20])
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
