"""The draft of a scenario for one container, in which each setting says where its value came from.

A value is *read* if the files settle it, and *assumed* if they say nothing about it. It is *guessed* if they mention it
but do not settle it, as with a hook that runs a script. The user must check a guess, so a guess is never marked as
read.
"""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from sim import linux
from sim.errors import InputError, located
from sim.message import Message
from sim.reading.names import printable
from sim.reading.values import SignalName
from sim.scenario.durations import write_duration
from sim.scenario.manifests.dockerfile import Image, is_dockerfile, read_dockerfile
from sim.scenario.manifests.entrypoints import command_line, judge
from sim.scenario.manifests.hooks import time_hook
from sim.scenario.manifests.pods import Container, PodSpec
from sim.scenario.manifests.workloads import Candidate, choose_container, find_candidates
from sim.scenario.schema import ANY_SIGNAL
from sim.units import SECOND, Micros

_PROXY = re.compile("proxy|envoy|istio|linkerd|bouncer")


class Entry(NamedTuple):
    key: str
    value: Any  # as `--set` takes it
    origin: Literal["read", "assumed", "guessed"]
    note: Message


class Draft(NamedTuple):
    title: str
    entries: list[Entry]

    @property
    def changes(self) -> dict[str, Any]:
        return {"title": self.title} | {entry.key: entry.value for entry in self.entries}


def draft_scenario(files: Iterable[tuple[str, str]], container: str | None = None) -> Draft:
    """`files` are pairs of a name and a text. A Dockerfile among them is taken for the chosen container's image."""
    candidates: list[Candidate] = []
    image, names = None, []
    for name, text in files:
        names.append(name)
        with located(name):
            if not is_dockerfile(text):
                candidates += find_candidates(text)
            elif image is None:
                image = read_dockerfile(text)
            else:
                raise InputError("error.import.second-dockerfile")
    if candidates:
        chosen = choose_container(candidates, container)
        return Draft(_short(chosen.label()), list(_entries(chosen.pod, chosen.container, image or Image())))
    if image is None or len(names) > 1:
        with located(_short(", ".join(names))):
            raise InputError("error.import.no-pod")
    return Draft(_short(names[0]), list(_entries(None, Container(), image)))


def _entries(pod: PodSpec | None, container: Container, image: Image) -> Iterator[Entry]:
    seconds = pod.termination_grace_period_seconds if pod else None
    grace = SECOND * (30 if seconds is None else 1 if seconds < 0 else seconds)
    if pod is None:
        yield Entry("pod.grace", write_duration(grace), "assumed", Message("import.no-manifest"))
        yield Entry("pod.pre_stop", "0s", "assumed", Message("import.no-manifest"))
    else:
        note = Message("import.grace-default" if seconds is None else "import.grace")
        yield Entry("pod.grace", write_duration(grace), "read", note)
        yield from _hook("pod", container, grace)
    yield from _stop_signal(container, image)
    yield _entrypoint(container, image)
    if pod and (pod.share_process_namespace or pod.host_pid):
        field = "hostPID" if pod.host_pid else "shareProcessNamespace"
        yield Entry("pod.share_pid_namespace", True, "read", Message("import.shared-pid", field=field))
    if probe := container.readiness_probe:
        yield Entry("routing.probe_period", f"{probe.period_seconds or 10}s", "read", Message("import.probe-period"))
        yield Entry("routing.probe_threshold", probe.failure_threshold or 3, "read", Message("import.probe-threshold"))
    for key, value in _UNSEEN.items():
        yield Entry(key, value, "assumed", Message(f"import.unseen.{key}"))
    if pod:
        yield from _sidecar(pod, container, grace)


# No manifest says anything about these settings, so they get typical values.
_UNSEEN = {
    "routing.proxies": 3,
    "routing.propagation": {"min": "1s", "max": "5s"},
    "routing.retry": "none",
    "traffic.api.rate": 20,
    "traffic.api.duration": {"median": "200ms", "p99": "5s"},
    "traffic.api.in_flight": "steady",
    "service.handler": "self-pipe",
    "service.drain_deadline": "25s",
}


def _hook(table: str, container: Container, grace: Micros) -> Iterator[Entry]:
    key, hook = f"{table}.pre_stop", container.lifecycle.pre_stop
    if hook is None:
        yield Entry(key, "0s", "read", Message("import.hook-none"))
        return
    kind, time = time_hook(hook, container.variables)
    text = _short(shlex.join(hook.exec.command)) if hook.exec else "tcpSocket" if kind == "fails" else "httpGet"
    if kind == "unknown":
        yield Entry(key, write_duration(max(grace, time, SECOND)), "guessed", Message("import.hook-unknown", hook=text))
    elif kind == "fails":
        yield Entry(key, "0s", "guessed", Message("import.hook-fails", hook=text))
    elif hook.sleep and time > grace:
        yield Entry(key, write_duration(time), "guessed", Message("import.hook-refused"))
    elif hook.exec and "distroless" in container.image:
        yield Entry(key, "0s", "guessed", Message("import.hook-distroless", hook=text))
    else:
        note = Message("import.hook-exec", hook=text) if hook.exec else Message("import.hook-sleep")
        yield Entry(key, write_duration(time), "read", note)


def _stop_signal(container: Container, image: Image) -> Iterator[Entry]:
    written = container.lifecycle.stop_signal or image.stop_signal
    if not written:
        yield Entry("pod.stop_signal", "SIGTERM", "assumed", Message("import.signal-default"))
        return
    try:
        signal = SignalName(linux.NUMBERS).read(written[:100])
    except InputError:
        signal = ""
    if signal not in ANY_SIGNAL.choices:
        yield Entry("pod.stop_signal", "SIGTERM", "guessed", Message("import.signal-other", signal=_short(written)))
        return
    note = Message("import.signal-field" if container.lifecycle.stop_signal else "import.signal-image")
    yield Entry("pod.stop_signal", signal, "read", note)
    if signal not in ("SIGTERM", "SIGKILL"):
        yield Entry("service.graceful_signal", signal, "guessed", Message("import.signal-handled", signal=signal))


def _entrypoint(container: Container, image: Image) -> Entry:
    words = command_line(container, image)
    entrypoint, doubt = judge(words)
    if not doubt and not (container.command or image.entrypoint or (image.cmd and not container.args)):
        return Entry("pod.entrypoint", entrypoint, "guessed", Message("import.entrypoint.unseen"))
    note = Message(f"import.entrypoint.{doubt or 'read'}", command=_short(shlex.join(words)))
    return Entry("pod.entrypoint", entrypoint, "guessed" if doubt else "read", note)


def _sidecar(pod: PodSpec, app: Container, grace: Micros) -> Iterator[Entry]:
    """The settings for the sidecar, of which a scenario has only one.

    A container that looks like a proxy is preferred. After that an ordinary container comes before a native sidecar,
    since it is stopped sooner.
    """
    others = [*(each for each in pod.containers if each is not app), *pod.native_sidecars]
    if not others:
        return
    sidecar = next((each for each in others if _PROXY.search(each.name + each.image)), others[0])
    name, rest = _short(sidecar.name), _short(", ".join(each.name for each in others if each is not sidecar))
    native = sidecar in pod.native_sidecars
    note = Message("import.sidecar-native" if native else "import.sidecar-ordinary", name=name)
    if rest:
        note = Message("import.sidecar-others", note=note, names=rest)
    yield Entry("sidecar.kind", "native" if native else "ordinary", "read" if native and not rest else "guessed", note)
    yield from _hook("sidecar", sidecar, grace)
    yield Entry("sidecar.exit_takes", "0s", "assumed", Message("import.sidecar-exit"))


def _short(text: str) -> str:
    """Text from a file, made into one short, printable line."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= 100 else line[:97] + "..."
