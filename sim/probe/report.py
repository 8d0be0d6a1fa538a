"""What a probe found. Every verdict on a trial and on the whole probe is decided here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sim.analysis.checks import Check, Verdict
from sim.analysis.headline import Headline, headline_of
from sim.analysis.probe.findings import FAULTS, Finding
from sim.message import Message
from sim.probe.control import Control
from sim.probe.server import Server
from sim.probe.trials import CONTROL
from sim.scenario.schema import Scenario
from sim.trace.trace import Trace

# When several trials speak on one question, the verdict that stands first here wins.
_PRECEDENCE: tuple[Verdict, ...] = ("fail", "pass", "untested")


@dataclass(frozen=True)
class Result:
    """How one trial went."""

    name: str
    trace: Trace | None  # None for the control, and for a trial that was skipped
    untested: Message | None = None  # why the trial could not answer its question

    @cached_property
    def headline(self) -> Headline | None:
        return headline_of(self.trace) if self.trace else None

    @property
    def checks(self) -> dict[str, Check]:
        return self.headline.checks if self.headline else {}

    @property
    def failures(self) -> dict[str, Check]:
        return {name: check for name, check in self.checks.items() if check.verdict == "fail"}

    @property
    def findings(self) -> Sequence[Finding]:
        return self.headline.findings if self.headline else ()

    @property
    def verdict(self) -> Verdict:
        """A fault counts even in a trial that could not answer its own question."""
        if self.headline and self.headline.outcome == "fail":
            return "fail"
        return "untested" if self.untested else "pass"

    @property
    def outcome(self) -> str:
        """The verdict, except that a pass which lost something is "lossy"."""
        return self.headline.outcome if self.headline and self.verdict == "pass" else self.verdict


class Report(NamedTuple):
    server: Server
    scenario: Scenario
    control: Control
    results: list[Result]  # of the trials that send a signal, so without the control

    @property
    def with_control(self) -> list[Result]:
        """The control comes first. It has passed, because a control that fails raises an error and leaves no report."""
        return [Result(CONTROL, None), *self.results]

    @property
    def tally(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.with_control)

    @property
    def verdict(self) -> Verdict:
        """The control tests no shutdown, so its pass does not count here."""
        return min((result.verdict for result in self.results), key=_PRECEDENCE.index, default="untested")

    @property
    def outcome(self) -> str:
        lossy = any(result.outcome == "lossy" for result in self.results)
        return "lossy" if lossy and self.verdict == "pass" else self.verdict

    @property
    def checks(self) -> dict[str, tuple[Check, str]]:
        """Each check over all trials, with the name of the first trial that gave the winning verdict."""
        merged: dict[str, tuple[Check, str]] = {}
        for result in self.results:
            for name, check in result.checks.items():
                if name not in merged or _PRECEDENCE.index(check.verdict) < _PRECEDENCE.index(merged[name][0].verdict):
                    merged[name] = check, result.name
        return merged

    @property
    def findings(self) -> dict[str, tuple[Finding, list[str]]]:
        """Each finding as it first showed, with the names of all trials in which it did. Causes come first."""
        found: dict[str, tuple[Finding, list[str]]] = {}
        for result in self.results:
            for finding in result.findings:
                found.setdefault(finding.name, (finding, []))[1].append(result.name)
        return {name: found[name] for name in FAULTS if name in found}

    @property
    def untested(self) -> list[Message]:
        """What no trial could test on this server, whatever the verdict is."""
        notes = [Message("probe.untested.inside")]
        if not self.server.sets_duration:
            notes.append(Message("probe.untested.no-duration"))
        elif not self.control.takes_its_time:
            notes.append(Message("probe.untested.duration-ignored"))
        if self.server.ready is None:
            notes.append(Message("probe.untested.readiness", path=self.control.ready_path))
        return notes
