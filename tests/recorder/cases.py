"""The pods that are deleted. Each case is saved as the `inputs` of its recording. Times are in seconds.

A pod has these keys:
    grace          terminationGracePeriodSeconds
    app            its main container
    sidecars       its other containers, which the recording calls side1 and side2
    settle         the time from Ready to the deletion; 2.5 unless given
    delete_grace   the grace in the delete request, where 0 is `kubectl delete --force`
    again          [when, grace] of a second delete request
    evict          use the Eviction API, as `kubectl drain` does
    probes         add a Service, and a readiness and a liveness probe
    fail_on_term   the probes fail once the app has had SIGTERM

A container has these:
    exits          how long after SIGTERM it exits with 0; without this it never does
    hook           its preStop hook: ["sleep", seconds], ["http", seconds], ["exec", seconds, exit code],
                   or ["missing", 0] for a command that is not in the image
    native         a sidecar is an init container with `restartPolicy: Always`
"""

SETTLE = 2.5
PROBE_PERIOD = 1
PROBE_THRESHOLD = 2


def pod(grace, app=None, sidecars=(), **options):
    return {"grace": grace, "app": app or {}, "sidecars": list(sidecars), **options}


def native(**container):
    return {"native": True, **container}


def exec_hook(seconds, exit_code=0):
    return {"hook": ["exec", seconds, exit_code]}


def sleep_hook(seconds):
    return {"hook": ["sleep", seconds]}


def http_hook(seconds):
    return {"hook": ["http", seconds]}


CASES = {
    # The grace alone
    "g5": pod(5),
    "g5-exits1": pod(5, {"exits": 1}),
    "g2": pod(2),
    "g1": pod(1),
    "g0": pod(0),
    "g5-just-started": pod(5, settle=0.1),
    "evict-g5": pod(5, evict=True),
    # A grace in the delete request
    "g30-delete-g3": pod(30, delete_grace=3),
    "g3-delete-g6": pod(3, delete_grace=6),
    "g8-force": pod(8, delete_grace=0),
    "g8-force-exec4": pod(8, exec_hook(4), delete_grace=0),
    # Hooks that end in time, overrun or fail
    "g6-sleep2": pod(6, sleep_hook(2)),
    "g6-exec2.7": pod(6, exec_hook(2.7)),
    "g6-exec5.5": pod(6, exec_hook(5.5)),
    "g6-http1.5": pod(6, http_hook(1.5)),
    "g4-sleep4": pod(4, sleep_hook(4)),
    "g4-exec20": pod(4, exec_hook(20)),
    "g4-http20": pod(4, http_hook(20)),
    "g0-exec20": pod(0, exec_hook(20)),
    "g1-exec20": pod(1, exec_hook(20)),
    "g6-exec1.5-fails": pod(6, exec_hook(1.5, exit_code=1)),
    "g6-exec-missing": pod(6, {"hook": ["missing", 0]}),
    # One sidecar
    "ordinary": pod(6, sleep_hook(2), [{}]),
    "ordinary-hook": pod(6, {"exits": 1}, [exec_hook(3.5)]),
    "native-app-exits3": pod(8, {"exits": 3}, [native()]),
    "native-app-exits2.5": pod(8, {"exits": 2.5}, [native()]),
    "native-app-exits5.3": pod(6, {"exits": 5.3}, [native()]),
    "native-app-stuck": pod(5, {}, [native()]),
    "native-app-hook-overruns": pod(4, exec_hook(20), [native()]),
    "native-hook-short": pod(8, {"exits": 3.3}, [native(**exec_hook(1.6))]),
    "native-hook-long": pod(8, {"exits": 1}, [native(**exec_hook(3.5))]),
    "native-hook-app-stuck": pod(5, {}, [native(**exec_hook(1.6))]),
    "native-hook-app-overruns": pod(5, exec_hook(20), [native(**exec_hook(1.6))]),
    # Two native sidecars
    "native2": pod(10, {"exits": 2}, [native(exits=1), native(exits=1.5)]),
    "native2-second-stuck": pod(6, {"exits": 2}, [native(), native()]),
    "native2-app-stuck": pod(5, {}, [native(), native()]),
    # A second delete request
    "redelete-g20-at2-g3": pod(20, again=[2, 3]),
    "redelete-g20-at5-g1": pod(20, again=[5, 1]),
    "redelete-g12-at2-force": pod(12, again=[2, 0]),
    "redelete-g5-at2-g20": pod(5, again=[2, 20]),
    "redelete-in-hook": pod(15, exec_hook(6), again=[2, 3]),
    # Probes
    "probes": pod(10, sleep_hook(3), probes=True),
    "probes-fail-on-term": pod(10, sleep_hook(3), probes=True, fail_on_term=True),
    "probes-settled": pod(10, sleep_hook(3), probes=True, settle=8.5),
}
