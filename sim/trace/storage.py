"""Traces as JSON Lines: a header with the scenario, the events, the requests, and a last line that counts them."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from sim.errors import InputError, located
from sim.reading.files import MEGABYTE, read_text, refuse_newer, write_whole
from sim.reading.names import printable
from sim.reading.tables import read_table, write_table
from sim.scenario.limits import check_sense
from sim.scenario.schema import Scenario
from sim.trace.events import Event
from sim.trace.requests import Request
from sim.trace.trace import Measurement, Source, Trace
from sim.units import NEVER

FORMAT = "gracelab-trace"
VERSION = 1
MAX_TRACE_BYTES = 600 * MEGABYTE
_ROWS_AT_ONCE = 10_000
# A trace may begin with a byte order mark, white space, or the zero byte of a UTF-16 character.
_BEFORE_THE_BRACE = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


class _Stamp(msgspec.Struct):
    """The part of the header that no version may change."""

    format: str
    version: int


class _Header(_Stamp, omit_defaults=True):
    source: Source
    scenario: dict[str, Any]
    measurement: Measurement | None = None


class _End(msgspec.Struct, tag="end"):
    events: int
    requests: int


def save_trace(trace: Trace, path: str | PathLike[str]) -> None:
    write_whole(Path(path), _lines(trace))


def _lines(trace: Trace) -> Iterator[bytes]:
    encode = msgspec.json.Encoder().encode_lines
    yield encode([_Header(FORMAT, VERSION, trace.source, write_table(trace.scenario), trace.measurement)])
    yield encode(trace.events)
    for start in range(0, len(trace.requests), _ROWS_AT_ONCE):
        yield encode(trace.requests[start : start + _ROWS_AT_ONCE])
    yield encode([_End(len(trace.events), len(trace.requests))])


def is_trace(path: Path) -> bool:
    """Whether this is a trace rather than a scenario. TOML cannot begin with a brace."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(100)
    except OSError:
        return False
    return path.suffix.lower() == ".jsonl" or start.lstrip(_BEFORE_THE_BRACE).startswith(b"{")


def load_trace(path: str | PathLike[str]) -> Trace:
    with located(path):
        # The text is encoded again, because one Chinese title doubles the memory that a whole string takes.
        first, _, rest = read_text(Path(path), MAX_TRACE_BYTES).encode().lstrip().partition(b"\n")
        header = _read_header(first)
        scenario = check_sense(read_table(Scenario, header.scenario))
        trace = Trace(header.source, scenario, *_read_rows(rest), header.measurement)
        _check_events(trace)
        _check_requests(trace)
        return trace


def _read_header(line: bytes) -> _Header:
    try:
        stamp = msgspec.json.decode(line, type=_Stamp)
        if stamp.format != FORMAT:
            raise InputError("error.trace.other-format")
        refuse_newer(stamp.version, VERSION)
        return msgspec.json.decode(line, type=_Header)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError("error.trace.bad-header", reason=str(error)) from None


def _read_rows(content: bytes) -> tuple[list[Event], list[Request]]:
    try:
        rows = msgspec.json.Decoder(Event | Request | _End).decode_lines(content)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError("error.trace.damaged", reason=str(error)) from None
    events = [row for row in rows if type(row) is Event]
    requests = [row for row in rows if type(row) is Request]
    if not rows or rows[-1] != _End(len(events), len(requests)):
        raise InputError("error.trace.cut-off")
    return events, requests


def _check_events(trace: Trace) -> None:
    """The analysis follows causes and searches by time, so a trace that was edited must still be in order."""
    before = 0
    for number, event in enumerate(trace.events):
        words = event.subject + event.thread + event.signal + event.detail
        caused_earlier = event.cause is None or 0 <= event.cause < number
        if event.id != number or not before <= event.at < NEVER or not caused_earlier or printable(words) != words:
            raise InputError("error.trace.bad-event", number=number)
        before = event.at


def _check_requests(trace: Trace) -> None:
    before, events, classes = 0, len(trace.events), trace.scenario.traffic
    for number, request in enumerate(trace.requests, 1):
        known = request.end is not None and request.traffic in classes
        in_order = before <= request.sent_at <= request.ended_at < NEVER
        if not (known and in_order and (request.cause is None or 0 <= request.cause < events)):
            raise InputError("error.trace.bad-request", number=number)
        before = request.sent_at
