"""The topics that the course must teach. Each level lists the ones that it does."""

from sim.analysis.checks import CHECKS

_PARTS = {
    "rule": "signals delivery start-up handler threads waking second-signal quiescing jobs draining children "
    "finalizing pre-stop",
    "ask": "who-signals who-spends in-flight refusal durations ownership children runtime success",
    "listen": "semantics arrival handler order evidence",
    "proof": "real-tree mixed-requests traffic-stops jobs children second-signal records",
    "mistake": "cleanup-in-handler assumed-delivery readiness-only dependencies-first leases no-deadline children "
    "cleanup-twice command-queue internal-hook",
    "follow-up": "handler thread term-and-kill readiness half-done-job pre-stop forced-kill",
    "twist": "routing-lag slow-probe pid-1 two-seconds shells backlog inherited-mask hidden-bugs exit-zero",
}
SYLLABUS = {part: [f"{part}.{name}" for name in names.split()] for part, names in _PARTS.items()}

# A level can also teach a check, so that a user who sees that check fail can be sent to the level.
TOPICS = (*(topic for topics in SYLLABUS.values() for topic in topics), *CHECKS)
