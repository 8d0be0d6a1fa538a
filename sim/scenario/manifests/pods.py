"""The fields of a pod that bear on its shutdown, under the names that Kubernetes gives them."""

from difflib import get_close_matches
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from sim.errors import InputError
from sim.reading.names import plain, quote

Seconds = Annotated[int, Meta(le=86_400)]
Words = Annotated[tuple[Annotated[str, Meta(max_length=100_000)], ...], Meta(max_length=1000)]


class _Fields(Struct, frozen=True, rename="camel"):
    pass


class Exec(_Fields, frozen=True):
    command: Words = ()


class Sleep(_Fields, frozen=True):
    seconds: Annotated[int, Meta(ge=0, le=86_400)]


class Hook(_Fields, frozen=True, forbid_unknown_fields=True):
    exec: Exec | None = None
    sleep: Sleep | None = None
    http_get: dict[str, Any] | None = None
    tcp_socket: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        if sum(handler is not None for handler in msgspec.structs.astuple(self)) != 1:
            raise ValueError("Expected exactly one of `exec`, `sleep`, `httpGet` and `tcpSocket`")


class Lifecycle(_Fields, frozen=True, forbid_unknown_fields=True):
    post_start: Any = None
    pre_stop: Hook | None = None
    stop_signal: str = ""


class Probe(_Fields, frozen=True):
    # To Kubernetes, 0 means the default.
    period_seconds: Annotated[int, Meta(ge=0, le=86_400)] = 0
    failure_threshold: Annotated[int, Meta(ge=0, le=1000)] = 0


class Variable(_Fields, frozen=True):
    name: str = ""
    value: Any = None


class Container(_Fields, frozen=True):
    name: str = ""
    image: str = ""
    command: Words = ()
    args: Words = ()
    env: tuple[Variable, ...] = ()
    lifecycle: Lifecycle = Lifecycle()
    readiness_probe: Probe | None = None
    restart_policy: str = ""

    @property
    def variables(self) -> dict[str, str]:
        return {each.name: each.value for each in self.env if isinstance(each.value, str)}


Containers = Annotated[tuple[Container, ...], Meta(max_length=100)]


class PodSpec(_Fields, frozen=True):
    containers: Containers
    init_containers: Containers = ()
    termination_grace_period_seconds: Seconds | None = None
    share_process_namespace: bool = False
    host_pid: bool = msgspec.field(default=False, name="hostPID")

    @property
    def native_sidecars(self) -> list[Container]:
        return [each for each in self.init_containers if each.restart_policy == "Always"]


_OF_POD = ("terminationGracePeriodSeconds", "shareProcessNamespace", "initContainers")
_OF_CONTAINER = ("lifecycle", "readinessProbe", "command")


def read_pod(written: dict[str, Any], around: list[dict[str, Any]]) -> PodSpec:
    """Read a pod's spec. `around` holds the tables of the workload that enclose it, to find misplaced keys in."""
    try:
        pod = msgspec.convert(_without_nulls(written), PodSpec, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError("error.import.bad-pod", reason=str(error)[:300]) from None
    for table in around:
        _refuse_strays(table, (), ("terminationGracePeriodSeconds",))
    _refuse_strays(written, _OF_POD, ("lifecycle", "preStop"))
    for container in filter(None, written["containers"]):
        _refuse_strays(container, _OF_CONTAINER, ("terminationGracePeriodSeconds", "preStop", "stopSignal"))
    return pod


def _without_nulls(value: Any, depth: int = 7) -> Any:
    """To Kubernetes, a key with nothing after it is absent."""
    if depth and isinstance(value, dict):
        return {key: _without_nulls(item, depth - 1) for key, item in value.items() if item is not None}
    if depth and isinstance(value, list):
        return [_without_nulls(item, depth - 1) for item in value if item is not None]
    return value


def _refuse_strays(table: dict[str, Any], own: tuple[str, ...], foreign: tuple[str, ...]) -> None:
    """Refuse a misspelling of one of the table's `own` keys, and any `foreign` key, which belongs in another table.

    Unknown fields are otherwise ignored, so such a slip would silently give the default.
    """
    names = {plain(name): name for name in own}
    for key in table:
        if key in foreign:
            raise InputError("error.import.misplaced-key", key=key)
        if key not in own and (close := get_close_matches(plain(str(key))[:100], names, n=1, cutoff=0.88)):
            raise InputError("error.name.did-you-mean", typed=quote(key), near=names[close[0]])
