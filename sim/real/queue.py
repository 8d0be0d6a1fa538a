"""A leased job queue in SQLite, shared by the app and the other pod.

Each change is one transaction together with its event, so a SIGKILL can never leave one without the other.
"""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sim.real.clock import Clock
from sim.real.journal import Author, Entry, Journal, from_lines, to_line
from sim.scenario.schema import Jobs
from sim.trace.events import EventId, Kind
from sim.units import NEVER, Micros

_TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE jobs (
    name TEXT UNIQUE, consumer INTEGER, work INTEGER,
    state TEXT DEFAULT 'new',      -- new, leased (to this pod), elsewhere (to another), done
    lease_until INTEGER,
    worked_on INTEGER DEFAULT 0,   -- by this pod, whatever has become of its lease
    released INTEGER DEFAULT 0,
    last_event INTEGER
);
CREATE INDEX jobs_by_state ON jobs (state, consumer);
CREATE TABLE effects (job TEXT);
CREATE INDEX effects_by_job ON effects (job);
CREATE TABLE history (line BLOB);
"""


class Job(NamedTuple):
    name: str
    work: Micros
    since: Micros  # when the work on it was due to begin
    fetched: EventId


class Queue:
    def __init__(self, path: Path, jobs: Jobs, clock: Clock, author: Author) -> None:
        self._jobs, self._clock = jobs, clock
        self._db = sqlite3.connect(path, isolation_level="IMMEDIATE", check_same_thread=False)
        self._db.execute("PRAGMA synchronous = OFF")  # the data must survive a killed process, not a power cut
        self._journal = Journal(clock, author, self._remember)

    def _remember(self, entry: Entry) -> None:
        self._db.execute("INSERT INTO history VALUES (?)", [to_line(entry)])

    def _note(self, kind: Kind, job: str, cause: EventId | None, detail: str = "", value: int | None = None) -> EventId:
        noted = self._journal.record(kind, job, cause, detail=detail, value=value)
        self._set(job, "last_event = ?", noted)
        return noted

    def _set(self, job: str, changes: str, *values: object, only_if: str = "1") -> None:
        self._db.execute(f"UPDATE jobs SET {changes} WHERE name = ? AND {only_if}", [*values, job])

    def create(self, jobs: Iterable[tuple[str, int, Micros]]) -> None:
        self._db.executescript(_TABLES)
        with self._db:
            self._db.executemany("INSERT INTO jobs (name, consumer, work) VALUES (?, ?, ?)", jobs)

    def fetch(self, consumer: int, at: Micros) -> Job | None:
        query = "SELECT name, work FROM jobs WHERE state = 'new' AND consumer = ? ORDER BY rowid LIMIT 1"
        for name, work in self._db.execute(query, [consumer]).fetchall():
            with self._db:
                self._set(name, "state = 'leased', worked_on = 1, lease_until = ?", at + self._jobs.lease)
                fetched = self._note(Kind.JOB_FETCHED, name, None, value=consumer)
                if self._jobs.ack == "before":
                    self._set(name, "state = 'done'")
                    self._note(Kind.JOB_ACKED, name, fetched, "here")
            return Job(name, work, at, fetched)
        return None

    def renew(self, job: Job, at: Micros) -> None:
        with self._db:
            self._set(job.name, "lease_until = ?", at + self._jobs.lease, only_if="state = 'leased'")

    def note_heartbeat_stopped(self, job: Job, cause: EventId) -> None:
        with self._db:
            self._note(Kind.HEARTBEAT_STOPPED, job.name, cause)

    def take_effect(self, job: Job, where: str) -> EventId:
        """Carry out the job's side effect. An idempotent job skips it if one with the job's name is there already."""
        unless_known = "WHERE NOT (?2 AND EXISTS (SELECT 1 FROM effects WHERE job = ?1))"
        with self._db:
            done = self._db.execute(f"INSERT INTO effects SELECT ?1 {unless_known}", [job.name, self._jobs.idempotent])
            if where == "here" and self._jobs.ack == "before":
                self._set(job.name, "worked_on = 0")
            return self._note(
                Kind.JOB_EFFECT if done.rowcount else Kind.JOB_EFFECT_SKIPPED, job.name, job.fetched, where
            )

    def acknowledge(self, job: Job, where: str, cause: EventId) -> None:
        with self._db:
            if where == "here":
                self._set(job.name, "worked_on = 0, state = CASE state WHEN 'leased' THEN 'done' ELSE state END")
            else:
                self._set(job.name, "state = 'done'")
            self._note(Kind.JOB_ACKED, job.name, cause, where)

    def release(self, job: Job, cause: EventId) -> None:
        """End the job's lease now. If the lease has already lapsed, another pod has the job, and keeps it."""
        with self._db:
            self._set(job.name, "worked_on = 0")
            still_ours = "state = 'leased'" if self._jobs.ack == "after" else "1"
            self._set(
                job.name, "state = 'leased', released = 1, lease_until = ?", self._clock.now(), only_if=still_ours
            )
            self._note(Kind.JOB_RELEASED, job.name, cause)

    def drop(self, job: str, why: str, cause: EventId) -> None:
        """Note that the work on a job has stopped, and leave its lease alone.

        A job that was acknowledged early is lost.
        """
        with self._db:
            self._set(job, "worked_on = 0")
            dropped = self._note(Kind.JOB_DROPPED, job, cause, why)
            if self._jobs.ack == "before":
                self._note(Kind.JOB_LOST, job, dropped)

    def worked_on(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM jobs WHERE worked_on")]

    def take_over(self) -> list[Job]:
        """Lease to another pod each job whose lease has ended."""
        ended, now = "state = 'leased' AND lease_until <= ?", self._clock.now()
        if not self._db.execute(f"SELECT 1 FROM jobs WHERE {ended}", [now]).fetchall():
            return []
        taken = []
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")  # a heartbeat may have come since that look
            query = f"SELECT name, work, lease_until, released, last_event FROM jobs WHERE {ended}"
            for name, work, until, released, cause in self._db.execute(query, [now]).fetchall():
                self._set(name, "state = 'elsewhere', lease_until = ?", NEVER)
                cause = cause if released else self._note(Kind.LEASE_EXPIRED, name, cause)
                taken.append(Job(name, work, until, self._note(Kind.JOB_REDELIVERED, name, cause)))
        return taken

    def is_settled(self) -> bool:
        return not self._db.execute("SELECT 1 FROM jobs WHERE state IN ('leased', 'elsewhere') LIMIT 1").fetchall()

    def history(self) -> list[Entry]:
        return from_lines(b"".join(line for (line,) in self._db.execute("SELECT line FROM history")))

    def close(self) -> None:
        self._db.close()
