"""Deletes pods on a real kubelet, and saves when each container got SIGTERM and how it ended.

Time 0 is just before the delete request is sent. The arguments name the cases to record; none means all of them.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.recorder import api, witness
from tests.recorder.cases import CASES, PROBE_PERIOD, PROBE_THRESHOLD, SETTLE
from tests.recorder.cluster import NODE_ADDRESS, NODE_NAME, start_control_plane
from tests.recorder.node import IMAGE, start_node
from tests.recorder.sandbox import save, wait_until

PODS = "/api/v1/namespaces/default/pods"
SERVICES = "/api/v1/namespaces/default/services"
PODS_AT_ONCE = 2  # few, so that starting one pod does not make the signals of another late


def main(names):
    if unknown := [name for name in names if name not in CASES]:
        sys.exit(f"tests/recorder/cases.py has no case named {', '.join(unknown)}.")
    versions = {"kubernetes": start_control_plane(), "runtime": start_node()}
    witness.start_watching()
    with ThreadPoolExecutor(PODS_AT_ONCE) as pool:
        for name, summary in zip(names, pool.map(partial(record, versions), names), strict=True):
            print(name, summary)


def record(versions, name):
    case = CASES[name]
    create(name, case)
    wait_until(lambda: witness.times_of(name, "api", "Ready=True"), f"{name} to be Ready")
    time.sleep(case.get("settle", SETTLE))

    zero = time.monotonic()
    delete(name, case, zero)
    wait_until(lambda: has_ended(name, case), f"{name} to end")
    time.sleep(0.3)  # for the last reports, such as the death of a hook

    summary = summarize(name, case, zero)
    events = [[round(at - zero, 3), who, what] for at, who, what in sorted(witness.events[name]) if at >= zero]
    save(name, {**versions, "inputs": case, "summary": summary, "events": events})
    return summary


def containers_of(case):
    return {"app": case["app"]} | {f"side{number}": each for number, each in enumerate(case["sidecars"], start=1)}


def create(name, case):
    spec = {
        "nodeName": NODE_NAME,
        "hostNetwork": True,  # the "host" is the sandbox, so the containers reach the recorder on loopback
        "dnsPolicy": "Default",
        "terminationGracePeriodSeconds": case["grace"],
        "containers": [],
        "initContainers": [],
    }
    for who, container in containers_of(case).items():
        spec["initContainers" if container.get("native") else "containers"].append(container_spec(name, who, container))
    if case.get("probes"):
        app = spec["containers"][0]
        app["readinessProbe"], app["livenessProbe"] = probe_spec(name, "readiness"), probe_spec(name, "liveness")
        service = {"selector": {"case": name}, "ports": [{"port": 80}]}
        api.call("POST", SERVICES, {"metadata": {"name": name}, "spec": service})
    api.call("POST", PODS, {"metadata": {"name": name, "labels": {"case": name}}, "spec": spec})


def container_spec(pod, who, container):
    command = ["/app", "main", f"{pod}/{who}", str(container.get("exits", -1))]
    spec = {"name": who, "image": IMAGE, "imagePullPolicy": "Never", "command": command}
    if "hook" in container:
        spec["lifecycle"] = {"preStop": hook_spec(f"{pod}/{who}.hook", container["hook"])}
    if container.get("native"):
        spec["restartPolicy"] = "Always"
    return spec


def hook_spec(reports_as, hook):
    match hook:
        case ["sleep", seconds]:
            return {"sleep": {"seconds": seconds}}
        case ["http", seconds]:
            return {"httpGet": {"host": NODE_ADDRESS, "port": witness.WEB_PORT, "path": f"/{reports_as}/{seconds}"}}
        case ["exec", seconds, exit_code]:
            return {"exec": {"command": ["/app", "hook", reports_as, str(seconds), str(exit_code)]}}
        case ["missing", _]:
            return {"exec": {"command": ["/bin/sleep", "5"]}}  # as in a distroless image, there is no /bin/sleep
    raise ValueError(f"unknown hook: {hook}")


def probe_spec(pod, kind):
    return {
        "httpGet": {"port": witness.WEB_PORT, "path": f"/{pod}/{kind}/0"},
        "periodSeconds": PROBE_PERIOD,
        "failureThreshold": PROBE_THRESHOLD,
    }


def delete(name, case, zero):
    if case.get("evict"):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        api.call("POST", f"{PODS}/{name}/eviction", eviction)
    else:
        api.call("DELETE", f"{PODS}/{name}", {"gracePeriodSeconds": case.get("delete_grace")})
    if "again" in case:
        at, grace = case["again"]
        time.sleep(zero + at - time.monotonic())
        api.call("DELETE", f"{PODS}/{name}", {"gracePeriodSeconds": grace})
        witness.note(name, "api", "second-delete")


def has_ended(name, case):
    """After a forced deletion the pod is gone from the API while its containers still run, so look at both."""
    seen = partial(witness.times_of, name)
    return seen("api", "gone") and all(seen(who, "exit") or seen(who, "killed") for who in containers_of(case))


def summarize(name, case, zero):
    def seconds(who, what):
        return [round(at - zero, 2) for at in witness.times_of(name, who, what)]

    summary = {}
    for who in containers_of(case):
        seen = {what: times for what in ("term", "killed", "exit") if (times := seconds(who, what))}
        summary[who] = {**seen, "code": exit_code_of(name, who)}
    return {**summary, "gone": seconds("api", "gone")}


def exit_code_of(name, who):
    """None if the pod was gone from the API before the container ended."""
    status = witness.latest_status[name]
    containers = status["containerStatuses"] + status.get("initContainerStatuses", [])
    state = next(each["state"] for each in containers if each["name"] == who)
    return state.get("terminated", {}).get("exitCode")


if __name__ == "__main__":
    main(sys.argv[1:] or list(CASES))
