"""A tuning as sections, which the terminal and the Markdown report both show."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sim.reading.names import printable
from sim.scenario.schema import Scenario
from sim.units import NEVER, SECOND, Micros
from sim.whatif.sweep.cell import Cell
from sim.whatif.tune import Answer, Tuning
from sim.whatif.tune.budgets import PRE_STOP
from sim.whatif.tune.trials import MISS, SEEDS_APART, ConfirmedClass
from tui.budget.cells import worst_classes
from tui.budget.figures import at_most, bounded, percent, seconds
from tui.text import say


class Section(NamedTuple):
    title: str
    text: str = ""
    code: str = ""
    language: str = ""
    head: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    bullets: Sequence[str] = ()


def sections(tuning: Tuning, command: Sequence[str]) -> Iterator[Section]:
    """`command` is the scenario and its options, as the user gave them."""
    if tuning.obstacle:
        chain = [("← " if place else "") + say(link.text) for place, link in enumerate(tuning.causes)]
        yield Section(say("budget.title.why"), say(tuning.obstacle), rows=[[link] for link in chain])
    if answer := tuning.answer:
        yield Section(say("budget.title.kubernetes"), code=kubernetes_yaml(tuning, answer), language="yaml")
        if not tuning.obstacle:
            yield Section(say("budget.title.app"), bullets=list(_in_the_app(tuning.given, answer.scenario)))
        yield Section(say("budget.title.seconds"), say("budget.slowest"), rows=list(_spending(answer)))
        yield _evidence(tuning, answer)
        if answer.smaller:
            yield _smaller(answer)
        if answer.cautions:
            yield Section(say("budget.title.cautions"), bullets=[say(each) for each in answer.cautions])
    yield Section(say("budget.title.assumed"), bullets=[say(each) for each in tuning.assumptions])
    if answer:
        changes = [word for key, value in answer.set.items() for word in ("--set", f"{key}={value}")]
        seeds = ["--seed", str(answer.confirmation.seeds.start), "--runs", str(len(answer.confirmation.seeds))]
        words = ["gracelab", "sweep", *map(printable, command), *changes, *seeds]
        yield Section(say("budget.title.check"), code=shlex.join(words))


def kubernetes_yaml(tuning: Tuning, answer: Answer) -> str:
    """Only numbers come from the scenario, so nothing in the YAML needs quoting."""
    pod, sidecar = answer.scenario.pod, answer.scenario.sidecar
    lines = [
        f"spec:  # {say('budget.yaml.spec')}",
        f"  terminationGracePeriodSeconds: {pod.grace // SECOND}",
    ]
    containers = []
    if PRE_STOP in tuning.held:
        lines += [f"  # {say('budget.yaml.own-hook')}"] if pod.pre_stop else []
    elif isinstance(pod.pre_stop, int) and pod.pre_stop:
        containers += _sleeping("app", pod.pre_stop)
    else:
        lines.append(f"  # {say('budget.yaml.no-hook')}")
    if sidecar.kind == "ordinary" and sidecar.pre_stop and "sidecar.pre_stop" not in tuning.held:
        containers += _sleeping("sidecar", sidecar.pre_stop)
    if containers:
        lines += ["  containers:", *containers, *(f"# {line}" for line in say("budget.yaml.sleep").splitlines())]
    return "\n".join(lines)


def _sleeping(container: str, time: Micros) -> list[str]:
    return [
        f"    - name: {container}  # {say('budget.yaml.name')}",
        "      lifecycle:",
        "        preStop:",
        "          sleep:",
        f"            seconds: {time // SECOND}",
    ]


def _in_the_app(given: Scenario, tuned: Scenario) -> Iterator[str]:
    service = tuned.service
    if service.keep_serving:
        yield say("budget.app.keep-serving", time=seconds(service.keep_serving))
    elif given.service.keep_serving:
        yield say("budget.app.close-at-once")
    if service.drain_deadline >= NEVER:
        yield say("budget.app.no-deadline")
    elif 0 < service.keep_serving < service.drain_deadline:
        rest = seconds(service.drain_deadline - service.keep_serving)
        yield say("budget.app.deadline-after", time=seconds(service.drain_deadline), rest=rest)
    else:
        yield say("budget.app.deadline", time=seconds(service.drain_deadline))


def _spending(answer: Answer) -> Iterator[list[str]]:
    parts, start = answer.spending | ({"reserve": answer.reserve} if answer.reserve else {}), 0
    spare = answer.scenario.pod.grace - sum(parts.values())
    for part, time in (parts | ({"spare": spare} if spare > 0 else {})).items():
        span = f"{start / SECOND:.1f} – {(start + time) / SECOND:.1f} s"
        yield [span, say(f"budget.part.{part}"), say(f"budget.purpose.{part}")]
        start += time


def _evidence(tuning: Tuning, answer: Answer) -> Section:
    seeds, totals, classes = answer.confirmation
    has = {"killed": True, "lag": bool(classes), "job-lost": answer.scenario.jobs.consumers > 0}
    rows = [
        [
            say(f"budget.mishap.{mishap}"),
            say("budget.of-runs", count=totals.runs_with[mishap], runs=totals.runs),
            at_most(totals.rate(mishap, MISS)),
        ]
        for mishap, applies in has.items()
        if applies
    ]
    rows += [_class_row(name, confirmation) for name, confirmation in classes.items()]
    attempt = (seeds.start - tuning.given.seed) // SEEDS_APART
    text = say("budget.evidence", runs=len(seeds), seed=seeds.start, limit=percent(tuning.max_loss))
    notes = [say("budget.raised", count=attempt - 1)] if attempt > 1 else []
    notes += [say("budget.own-runs")] if any(confirmation.own_runs for confirmation in classes.values()) else []
    notes += [say("budget.pessimistic")] if any(each.is_pessimistic for each in classes.values()) else []
    notes += [say("budget.unseen-bursts")] if classes else []
    head = ["", say("budget.column.seen"), say("budget.column.at-most")]
    return Section(say("budget.title.evidence"), text, head=head, rows=rows, bullets=notes)


def _class_row(name: str, confirmation: ConfirmedClass) -> list[str]:
    label = (
        say("budget.mishap.class", name=name)
        + (" †" if confirmation.own_runs else "")
        + ("‡" if confirmation.is_pessimistic else "")
    )
    if not confirmation.sent:
        return [label, say("budget.no-requests"), "–"]
    seen = say(
        "budget.of-requests", lost=confirmation.lost, sent=confirmation.sent, share=percent(confirmation.share.value)
    )
    return [label, seen, at_most(confirmation.share)]


def _smaller(answer: Answer) -> Section:
    rows = []
    for grace, *cells in answer.smaller:
        rows += [["" if place else seconds(grace), *_cost(cell)] for place, cell in enumerate(filter(None, cells))]
    head = [say(f"budget.column.{name}") for name in ("grace", "deadline", "killed", "lost", "worst-class")]
    priced = [cell for row in answer.smaller for cell in row[1:] if cell]
    has_jobs = any(cell.jobs_per_run["lost"].value for cell in priced)
    head += [say("budget.column.jobs-lost")] if has_jobs else []
    text = say("budget.smaller", runs=priced[0].runs)
    return Section(say("budget.title.smaller"), text, head=head, rows=[row[: len(head)] for row in rows])


def _cost(cell: Cell) -> list[str]:
    deadline = cell.set["service.drain_deadline"].replace("s", " s")
    hit = [f"{name} {percent(loss.lost_share.value)}" for name, loss in worst_classes(cell) if loss.lost_share.value]
    killed, jobs = bounded(cell.kill_rate, percent), bounded(cell.jobs_per_run["lost"])
    if sidecar := cell.sidecar_kill_rate.value:
        killed += "\n" + say("budget.sidecar-too", rate=percent(sidecar))
    lost = bounded(cell.lost_per_run)
    for way, count in cell.ways_lost.items():
        lost += "\n" + say(f"budget.way.{way}", share=percent(count / sum(cell.ways_lost.values()))) if count else ""
    return [deadline, killed, lost, hit[0] if hit else "–", jobs]
