"""The guard on every connection: traffic goes only to loopback, and only to the process that gracelab started."""

from collections import defaultdict
from contextlib import suppress
from ipaddress import IPv6Address
from pathlib import Path

import psutil

from sim.errors import InputError
from sim.probe.sockets import Socket, Sockets
from sim.real.client import LOOPBACK
from sim.real.namespace import Container


def require_free(sockets: Sockets) -> None:
    if taken := sockets.listeners():
        raise InputError("error.probe.port-in-use", port=sockets.port, address=str(taken[0].address))


class Port:
    def __init__(self, sockets: Sockets, container: Container) -> None:
        self.sockets, self._container = sockets, container
        self._ours: set[int] = set()
        self.holders: set[int] = set()  # the processes that were seen with a listening socket
        self.host = LOOPBACK  # where the server last listened

    def find_host(self) -> str | None:
        """The address to connect to, or None if the server does not listen on loopback.

        This is asked before each connection, because a port that the server has given up can go to any other program.
        """
        hosts = [host for each in self.listeners() if (host := _loopback_of(each))]
        if hosts:
            self.host = hosts[0]
        return self.host if hosts else None

    def listeners(self) -> list[Socket]:
        """The server's listening sockets. It is an error if another program listens on the port."""
        listeners = [] if self._container.wait(0) else self.sockets.listeners()
        if all(each.inode in self._ours for each in listeners):
            return listeners
        held = _sockets_below(self._container.launcher_pid)
        for each in listeners:
            if each.inode in held:
                self._ours.add(each.inode)
                self.holders |= held[each.inode]
        # A listener that closed during the search has no holder either, so ask again before blaming another program.
        if any(each.inode not in self._ours and each in self.sockets.listeners() for each in listeners):
            raise InputError("error.probe.port-of-a-stranger", port=self.sockets.port)
        return [each for each in listeners if each.inode in self._ours]


def _loopback_of(listener: Socket) -> str | None:
    address = listener.address
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    if address.is_unspecified:
        return "::1" if listener.v6_only else LOOPBACK
    return str(address) if address.is_loopback else None


def _sockets_below(ancestor: int) -> dict[int, set[int]]:
    """For each socket's inode, the descendants that have it open."""
    held: defaultdict[int, set[int]] = defaultdict(set)
    for process in psutil.Process(ancestor).children(recursive=True):
        with suppress(OSError):
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                with suppress(OSError):
                    kind, _, inode = str(descriptor.readlink()).partition(":[")
                    if kind == "socket":
                        held[int(inode[:-1])].add(process.pid)
    return held
