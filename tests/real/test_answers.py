"""What the real app sends for each end of a request, and how the client reads that and other servers' answers."""

import socket
import sys
from contextlib import closing

import pytest

from sim.real.app.wire import Peer
from sim.real.client import LOOPBACK, Client
from sim.real.clock import Clock

pytestmark = [pytest.mark.real, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]


def ask(respond):
    """Send one request, let `respond` answer it on the app's side, and return the end and status that were read."""
    clock = Clock()
    with socket.create_server((LOOPBACK, 0)) as listener, closing(Client(clock, listener.getsockname()[1])) as client:

        def serve():
            connection = listener.accept()[0]
            with closing(Peer(connection, clock, lambda _: None)) as peer:
                peer.read()
                respond(peer, connection)

        async def get():
            clock.loop.add_reader(listener, serve)
            answer, _ = await client.get("/work/0/api-1")
            return answer.end, answer.status

        return clock.run(get())


@pytest.mark.parametrize(
    ("end", "status"), [("completed", 200), ("failed", 500), ("rejected", 503), ("cancelled", 503)]
)
def test_each_end_has_its_status_and_is_read_back(end, status):
    assert ask(lambda peer, _: peer.answer(end, announce_close=False)) == (end, status)


@pytest.mark.parametrize("end", ["completed", "failed", "cancelled"])
def test_a_stream_ends_as_its_trailer_says(end):
    def stream(peer, _):
        peer.begin_stream()
        peer.answer(end, announce_close=False)

    assert ask(stream) == (end, 200)


@pytest.mark.parametrize(
    ("status", "end"), [(200, "completed"), (502, "failed"), (503, "rejected"), (504, "cancelled")]
)
@pytest.mark.parametrize("header", [b"", b"Outcome: failed\r\n"])
def test_another_server_is_read_by_its_status_alone(status, end, header):
    answer = b"HTTP/1.1 %d X\r\n%sContent-Length: 0\r\n\r\n" % (status, header)
    assert ask(lambda _, connection: connection.sendall(answer)) == (end, status)
