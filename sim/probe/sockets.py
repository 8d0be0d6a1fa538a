"""Asking the kernel about TCP sockets, as `ss` does (sock_diag(7)). It sends the server nothing.

psutil has no queue lengths, and /proc/net/tcp walks every socket of the machine for each look.
"""

import socket
import struct
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple

from sim.errors import Unsupported

_NETLINK_SOCK_DIAG, _BY_FAMILY = 4, 20
_ONE, _ALL = 0x1, 0x301  # request flags
_ESTABLISHED, _HALF_OPEN, _LISTEN = 1, 3, 10
_V6_ONLY = 11  # an attribute of an answer

_HEADER = struct.Struct("=IHH8x")  # length, type, flags
_QUESTION = struct.Struct("=BB2xI")  # family, protocol, states
_IDENTITY = struct.Struct("!HH16s16s4xq")  # both ports, both addresses, and a cookie that -1 leaves open
_ANSWER = struct.Struct("=BB6x16s32xI8xI")  # family, state, own address, unread bytes, inode
_ATTRIBUTE = struct.Struct("=HHB")  # length, type, first byte


class Socket(NamedTuple):
    address: IPv4Address | IPv6Address
    inode: int  # 0 while the connection waits in the backlog, and after the server has closed it
    connected: bool
    unread: int
    v6_only: bool


class Sockets:
    """The server's side of one port."""

    def __init__(self, port: int) -> None:
        self.port = port
        try:
            self._kernel = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG)
        except OSError as error:
            raise Unsupported("error.probe.no-socket-list", reason=error.strerror) from None

    def listeners(self) -> list[Socket]:
        identity = _IDENTITY.pack(self.port, 0, b"", b"", -1)
        families = (socket.AF_INET, socket.AF_INET6)
        return [each for family in families for each in self._ask(_ALL, family, 1 << _LISTEN, identity)]

    def has_read(self, host: str, client: tuple[str, int]) -> bool:
        """Whether the server has accepted this connection, and read all that was sent on it."""
        return any(each.inode and not each.unread for each in self._far_end(host, client))

    def is_open(self, host: str, client: tuple[str, int]) -> bool:
        """Whether the server's end of this connection exists, accepted or not.

        A listener that defers accepting until data comes keeps the connection half open, and that counts too.
        """
        return bool(self._far_end(host, client))

    def _far_end(self, host: str, client: tuple[str, int]) -> list[Socket]:
        identity = _IDENTITY.pack(self.port, client[1], ip_address(host).packed, ip_address(client[0]).packed, -1)
        found = self._ask(_ONE, socket.AF_INET6 if ":" in host else socket.AF_INET, 0, identity)
        return [each for each in found if each.connected]

    def _ask(self, flags: int, family: int, states: int, identity: bytes) -> Iterator[Socket]:
        question = _QUESTION.pack(family, socket.IPPROTO_TCP, states) + identity
        self._kernel.send(_HEADER.pack(_HEADER.size + len(question), _BY_FAMILY, flags) + question)
        while True:
            messages = self._kernel.recv(65_536)
            while messages:
                length, kind, _ = _HEADER.unpack_from(messages)
                if kind != _BY_FAMILY:  # the end of the list, or no such socket
                    return
                yield _read_socket(messages[_HEADER.size : length])
                messages = messages[_aligned(length) :]
            if flags == _ONE:
                return

    def close(self) -> None:
        self._kernel.close()


def _read_socket(answer: bytes) -> Socket:
    family, state, packed, unread, inode = _ANSWER.unpack_from(answer)
    address = ip_address(packed[:4] if family == socket.AF_INET else packed)
    attributes, v6_only = answer[_ANSWER.size :], False
    while len(attributes) >= _ATTRIBUTE.size:
        length, kind, first_byte = _ATTRIBUTE.unpack_from(attributes)
        v6_only |= kind == _V6_ONLY and first_byte == 1
        attributes = attributes[_aligned(length) :]
    return Socket(address, inode, state in (_ESTABLISHED, _HALF_OPEN), unread, v6_only)


def _aligned(length: int) -> int:
    return (length + 3) // 4 * 4
