"""Some of a run's events as short lines, so that a test can state what happened, when, and in which order."""

from sim.units import SECOND


def line(event):
    """`2.5 signal-sent app SIGTERM kubelet`: the time, the kind, the subject, and whichever fields are filled."""
    parts = [event.kind, event.subject, event.thread, event.signal, event.detail, event.value]
    return " ".join([f"{event.at / SECOND:g}"] + [str(part) for part in parts if part not in ("", None)])


def story(trace, kinds, subject=None):
    """`kinds` are separated by spaces."""
    return [line(event) for event in trace.events if event.kind in kinds.split() and subject in (None, event.subject)]
