"""Finding the pods among the documents, and the container that the user means."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sim.errors import InputError, located
from sim.reading.names import nearest, quote
from sim.scenario.manifests.documents import HELM, read_documents, unrendered
from sim.scenario.manifests.pods import Container, PodSpec, read_pod

MAX_PODS = 2_000
# Going by shape, not by kind, also finds the pods of custom workloads such as Argo's Rollout.
_WAYS_TO_A_POD = (
    ("spec", "jobTemplate", "spec", "template", "spec"),  # CronJob
    ("spec", "template", "spec"),  # Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Job
    ("template", "spec"),  # PodTemplate
    ("spec",),  # Pod
    (),  # a spec on its own
)


class Candidate(NamedTuple):
    """A container that the user may mean."""

    path: tuple[str, str, str, str]  # namespace, kind, workload, container
    pod: PodSpec
    container: Container

    def label(self, parts: int = 3) -> str:
        return "/".join(filter(None, self.path[-parts:]))


def find_candidates(text: str) -> list[Candidate]:
    """Every ordinary container of every pod."""
    found: list[Candidate] = []
    pods = [(each, tables) for each in _objects(read_documents(text)) if (tables := _tables_to_pod(each))]
    if len(pods) > MAX_PODS:
        raise InputError("error.value.too-many", count=len(pods), limit=MAX_PODS)
    for workload, (*around, spec) in pods:
        metadata = workload.get("metadata")
        namespace, kind, name = _word(metadata, "namespace"), _word(workload, "kind"), _word(metadata, "name")
        with located(f"{kind}/{name}"):
            pod = _rendered_pod(spec, around, name)
        found += [Candidate((namespace, kind, name, each.name[:253]), pod, each) for each in pod.containers]
    return found


def _rendered_pod(spec: dict[str, Any], around: list[dict[str, Any]], name: str) -> PodSpec:
    """Read a pod, and refuse a Helm template that has not been rendered.

    A template is valid YAML if all its placeholders are in quotes. In a pod that can be read, only the fields that
    matter here are searched, since braces elsewhere may be meant for the app.
    """
    try:
        pod = read_pod(spec, around)
    except InputError:
        if HELM.search(repr(spec)):
            raise unrendered() from None
        raise
    if HELM.search(repr([name, *((each.name, each.image, each.command, each.lifecycle) for each in pod.containers)])):
        raise unrendered()
    return pod


def _objects(documents: list[Any]) -> Iterator[dict[str, Any]]:
    """Every object in the documents, including those inside a `kind: List` or a bare array."""
    waiting = documents[::-1]
    while waiting:
        document = waiting.pop()
        items = document.get("items") if isinstance(document, dict) else document
        if isinstance(items, list):
            waiting += reversed(items)
        elif isinstance(document, dict):
            yield document


def _tables_to_pod(workload: dict[str, Any]) -> list[dict[str, Any]]:
    """The nested tables from the workload down to its pod's spec, or none if it has no pod."""
    for way in _WAYS_TO_A_POD:
        tables = [workload]
        for key in way:
            tables.append(inner if isinstance(inner := tables[-1].get(key), dict) else {})
        if "containers" in tables[-1]:
            return tables
    return []


def _word(table: Any, key: str) -> str:
    return table[key][:253] if isinstance(table, dict) and isinstance(table.get(key), str) else ""


def choose_container(candidates: list[Candidate], wanted: str | None) -> Candidate:
    """The container that `wanted` names, or the only one if it is None.

    `wanted` is a container's name, with as much of `namespace/kind/workload/` in front as is needed. It may also be the
    name of a workload.
    """
    matching = candidates if wanted is None else _matching(candidates, wanted)
    if matching and all(each == matching[0] for each in matching):
        return matching[0]
    names = _shortest_names(matching or candidates)
    known = ", ".join(names[:20]) + ", ..." * (len(names) > 20)
    if len(matching) > 1 and len(names) == 1:
        raise InputError("error.import.defined-twice", known=known)
    if matching:
        raise InputError("error.import.several-containers", known=known)
    with located("--container"):
        if near := nearest(str(wanted), names):
            raise InputError("error.name.did-you-mean", typed=quote(wanted), near=near)
        raise InputError("error.name.choose-from", typed=quote(wanted), known=known)


def _matching(candidates: list[Candidate], wanted: str) -> list[Candidate]:
    name, parts = wanted.casefold(), wanted.count("/") + 1
    containers = [each for each in candidates if name in (each.label(parts).casefold(), each.label(4).casefold())]
    return containers or [each for each in candidates if "/".join(each.path[:3][-parts:]).casefold() == name]


def _shortest_names(candidates: list[Candidate]) -> list[str]:
    for parts in range(1, 5):
        names = list(dict.fromkeys(each.label(parts) for each in candidates))
        if len(names) == len(candidates):
            break
    return names
