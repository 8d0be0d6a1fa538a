"""The causes that a diagnose level can offer, each with the conditions that hold in a run with that cause.

The catalogue names each cause under `course.suspect.<name>`, and describes its symptoms under `course.tell.<name>`.
"""

from sim.course.claims import WrittenCondition

_SIGNS = {
    "never-arrived": ("count.shutdown-began = 0", "exit_code = 137"),
    "wrapper-left": ("count.shutdown-began = 0", "exit_code != 0", "exit_code != 137"),
    "slow-drain": ("count.shutdown-began = 1", "count.drained = 0", "count.hook-ended.overran = 0", "exit_code = 137"),
    "stuck-child": ("count.drained > 0", "children.killed > 0", "flush = never", "exit_code = 137"),
    "blocked-flush": ("flush = cut", "exit_code = 137"),
    "hook-overran": ("count.hook-ended.overran > 0",),
    "cleanup-twice": ("checks.cleanup-once = fail",),
    "routing-lag": ("count.admission-closed.close > 0", "checks.routing-covered = fail", "requests.refused > 0"),
    "backlog": ("count.admission-closed.stop-accepting > 0", "checks.routing-covered = fail"),
    "dependencies-first": ("checks.dependencies-last = fail",),
    "short-deadline": ("requests.cancelled > 0", "exit_code = 0"),
}
SUSPECTS = {name: tuple(map(WrittenCondition().read, signs)) for name, signs in _SIGNS.items()}
