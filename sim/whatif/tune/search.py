"""The search for a budget: first the wait for routing, then the drain deadline. The grace follows from both."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from msgspec.structs import replace

from sim import linux
from sim.analysis.outcomes import exit_code
from sim.errors import InputError
from sim.protocol.retry import POLICIES
from sim.scenario.distributions import LONGEST, quantile
from sim.scenario.limits import check_whole
from sim.scenario.schema import Jobs, Scenario
from sim.trace.events import Kind
from sim.units import NEVER, SECOND
from sim.whatif.tune import worst_case
from sim.whatif.tune.rare_classes import outlives_routing
from sim.whatif.tune.trials import TRIES, Objection, Proof, Trials
from sim.whatif.tune.worst_case import ceiling, slowest_exit, whole_seconds

PRE_STOP, KEEP_SERVING, DRAIN, GRACE = "pod.pre_stop", "service.keep_serving", "service.drain_deadline", "pod.grace"
SIDECAR_HOOK = "sidecar.pre_stop"
# What a new connection meets once the drain has begun, or once an app that stays open has exited.
_LATE_ENDS = {"close": "refused", "reject": "rejected", "stop-accepting": "reset", "open": "refused"}


class Candidate(NamedTuple):
    """In whole seconds, which is all that the kubelet's grace and sleep take. A held key ignores its figure."""

    waits_in: str | None  # PRE_STOP or KEEP_SERVING
    wait: int
    drain: int  # from the end of keep-serving
    spare: int = 0  # grace beyond the slowest exit
    wait_drains: bool = False  # no deadline can save the requests, so they must end during the wait


class Found(NamedTuple):
    candidate: Candidate
    proof: Proof


class Search:
    def __init__(self, scenario: Scenario, held: Collection[str], max_loss: float, trials: Trials) -> None:
        self._given, self._held, self._trials = scenario, held, trials
        delay = scenario.service.handler_delay
        self._least_hook = delay // SECOND + 1 if 0 < delay < NEVER else 0
        self._lag = whole_seconds(worst_case.slowest_proxy(scenario) + worst_case.probe_time(scenario))
        self._work = 1 + whole_seconds(worst_case.longest_work(scenario, max_loss / 100))
        self._least_drain = self._shortest_drain()

    def _shortest_drain(self) -> int:
        """Never 0, which many servers take for no limit."""
        jobs = self._given.jobs
        # A job that was acknowledged early cannot be given back, so even the longest must fit.
        at_risk = jobs.consumers and jobs.ack == "before" and jobs.on_stop == "finish-or-release"
        job = whole_seconds(worst_case.longest_job(self._given)) if at_risk else 0
        return max(1, job, self._lag if self._given.service.keep_serving >= NEVER else 0)

    def run(self, runs: int) -> Found | Objection:
        """A preStop sleep comes first, as it needs no change to the app, unless the app already serves on."""
        if objection := self._never_begins():
            return objection
        # The probe fails only after the signal, so no hook can wait for it.
        in_the_app = worst_case.probe_time(self._given) or self._given.service.keep_serving
        order = (KEEP_SERVING, PRE_STOP) if in_the_app else (PRE_STOP, KEEP_SERVING)
        knobs: list[str | None] = [key for key in order if key not in self._held]
        objections = []
        for waits_in in knobs or [None]:
            proposed = self._propose(waits_in)
            if isinstance(proposed, Candidate):
                return self._confirm(proposed, runs)
            objections.append(proposed)
        # A way of waiting that got as far as the classes tells more than one that did not cover routing.
        return next((each for each in objections if each.traffic), objections[-1])

    def _never_begins(self) -> Objection | None:
        """A longer hook may happen to dodge a deadlock in the handler, but that is luck and no budget."""
        shortest = self.limits_of(Candidate(PRE_STOP, self._least_hook, 1))
        if any(slowest_exit(replace(each, jobs=Jobs())).first(Kind.SHUTDOWN_BEGAN) for each in (self._given, shortest)):
            return None
        [totals] = self._trials.totals([self._given], range(self._given.seed, self._given.seed + 8))
        return Objection("no-shutdown", self._given, totals) if totals.runs_with["no-shutdown"] else None

    def limits_of(self, candidate: Candidate) -> Scenario:
        """The scenario with the candidate's hooks and deadline, and its grace as it was."""
        given, held = self._given, self._held
        pod, service, sidecar = given.pod, given.service, given.sidecar
        if PRE_STOP not in held:
            pod = replace(
                pod, pre_stop=SECOND * (candidate.wait if candidate.waits_in == PRE_STOP else self._least_hook)
            )
        if candidate.waits_in == KEEP_SERVING:
            service = replace(service, keep_serving=candidate.wait * SECOND)
        if DRAIN not in held:
            serving = whole_seconds(service.keep_serving) if service.keep_serving < NEVER else 0
            service = replace(service, drain_deadline=(serving + candidate.drain) * SECOND)
        if sidecar.kind == "ordinary" and SIDECAR_HOOK not in held:
            # It is stopped alongside the app, so its own hook must keep it up until after the deadline.
            drain = service.drain_deadline if service.drain_deadline < NEVER else self._work * SECOND
            missing = min(ceiling(pod.pre_stop), LONGEST) + drain - sidecar.exit_takes
            sidecar = replace(sidecar, pre_stop=max(0, missing // SECOND + 1) * SECOND)
        return replace(given, pod=pod, service=service, sidecar=sidecar)

    def fitted(self, candidate: Candidate) -> Scenario:
        """With the first whole second of grace after the slowest exit: at a tie, SIGKILL wins."""
        scenario = self.limits_of(candidate)
        slowest = slowest_exit(scenario)
        needed = sum(worst_case.spending(slowest).values())
        if needed >= LONGEST or exit_code(slowest) == linux.exit_code("SIGKILL"):
            # No grace is enough. Leave time for what does end, so that a run shows what does not.
            ending = [ceiling(scenario.pod.pre_stop), scenario.service.drain_deadline]
            needed = max(scenario.pod.grace, sum(time for time in ending if time < NEVER) + 5 * SECOND) - SECOND
        return with_grace(scenario, needed // SECOND + 1 + candidate.spare)

    def final(self, candidate: Candidate) -> Scenario:
        return check_whole(self.limits_of(candidate) if GRACE in self._held else self.fitted(candidate))

    def _propose(self, waits_in: str | None) -> Candidate | Objection:
        least = max(self._least_hook if waits_in == PRE_STOP else 0, self._wait_for_routing(waits_in))
        start = Candidate(waits_in, least, max(self._least_drain, self._lag + self._work))
        most = least + self._lag + self._work if waits_in else least
        waited = self._smallest(lambda wait: start._replace(wait=wait), least, most, self._trials.against_wait)
        if isinstance(waited, Objection):
            return waited
        longest = self._least_drain if DRAIN in self._held else start.drain
        losses = self._trials.against_losses
        drained = self._smallest(lambda drain: waited._replace(drain=drain), self._least_drain, longest, losses)
        if isinstance(drained, Candidate) or not waits_in or not self._waiting_may_help(drained):
            return drained
        short = waited._replace(drain=self._least_drain, wait_drains=True)
        longer = self._smallest(lambda wait: short._replace(wait=wait), waited.wait, most, losses)
        return longer if isinstance(longer, Candidate) else drained

    def _wait_for_routing(self, waits_in: str | None) -> int:
        """Where every late request is lost, the lag sets the wait. Sparse traffic might miss its last second."""
        given = self._given
        late = _LATE_ENDS[given.service.admission]
        routed = any(each.rate and each.connection != "direct" for each in given.traffic.values())
        if not routed or getattr(POLICIES[given.routing.retry], late.replace("rejected", "unavailable")) != "none":
            return 0
        lag, by_probe = worst_case.slowest_proxy(given) + worst_case.probe_time(given), worst_case.probe_time(given) > 0
        if waits_in == PRE_STOP and not by_probe:
            return max(0, whole_seconds(lag - given.service.keep_serving))
        if waits_in == KEEP_SERVING:
            pod = self.limits_of(Candidate(KEEP_SERVING, 0, 1)).pod
            hook = 0 if by_probe else min(quantile(pod.pre_stop, worst_case.TAIL), pod.pre_stop_fails_after)
            return max(0, whole_seconds(lag - hook))
        return 0

    def _waiting_may_help(self, objection: Objection) -> bool:
        """Where requests keep coming, a longer wait would thin the losses out and save none."""
        return objection.kind == "class" and not outlives_routing(self._given, self._given.traffic[objection.traffic])

    def _smallest(
        self, make: Callable[[int], Candidate], least: int, most: int, judge: Callable[[Scenario], Objection | None]
    ) -> Candidate | Objection:
        """Double the step until one passes, then halve the gap."""
        failed, trying = least - 1, least
        scenario = check_whole(self.fitted(make(trying)))
        while objection := judge(scenario):
            if trying >= most or objection.kind == "too-rare":
                return objection
            failed, trying = trying, min(most, 2 * trying - least + 1)
            try:
                scenario = check_whole(self.fitted(make(trying)))
            except InputError:  # so long a run would be too large to simulate
                return objection
        while trying - failed > 1:
            middle = (failed + trying) // 2
            failed, trying = (middle, trying) if judge(self.fitted(make(middle))) else (failed, middle)
        return make(trying)

    def _confirm(self, candidate: Candidate, runs: int) -> Found | Objection:
        needs = self.fitted(candidate).pod.grace
        candidate, refusals = self._within_held_grace(candidate), []
        for attempt in range(1, TRIES + 1):
            tried = candidate
            result = self._trials.confirm(self.final(tried), runs, attempt)
            if isinstance(result, Proof):
                return Found(candidate, result)
            refusals.append(result)
            candidate = self._raised(candidate, result.kind)
            if self.final(candidate) == self.final(tried):
                break  # what would have to grow is held
        return refusals[-1]._replace(needs=needs if GRACE in self._held and needs > self._given.pod.grace else 0)

    def _within_held_grace(self, candidate: Candidate) -> Candidate:
        """The longest drain that still fits. The confirmation then shows whether it is enough."""
        over = (self.fitted(candidate).pod.grace - self._given.pod.grace) // SECOND if GRACE in self._held else 0
        return candidate._replace(drain=max(1, candidate.drain - max(0, over)))

    def _raised(self, candidate: Candidate, kind: str) -> Candidate:
        if kind in ("lag", "no-shutdown") or (kind == "class" and candidate.wait_drains):
            candidate = candidate._replace(wait=candidate.wait + 1 + candidate.wait // 5)
        elif kind in ("class", "job-lost"):
            candidate = candidate._replace(drain=candidate.drain + 1 + candidate.drain // 20)
        else:
            grace = self.fitted(candidate).pod.grace // SECOND
            candidate = candidate._replace(spare=candidate.spare + 1 + grace // 5)
        return self._within_held_grace(candidate)


def with_grace(scenario: Scenario, seconds: int) -> Scenario:
    return replace(scenario, pod=replace(scenario.pod, grace=min(seconds * SECOND, LONGEST)))
