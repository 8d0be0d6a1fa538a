"""The search for a budget.

A budget has two free figures: how long the pod waits before it closes its listener, and how long it then drains. The
grace is not searched for. It follows from those two and from the app's other limits, in `budgets`.

Trying every pair would take minutes, but mostly each figure has a job of its own: the wait saves requests that are
still on their way, and the drain saves those that are running. So the search finds the shortest wait that covers
routing, and then the shortest drain that keeps every class under the limit. Each figure is found by doubling until one
passes, and then halving the gap.

If no drain will do, a longer wait may. Requests that the shutdown itself breaks can end before it begins. Keep-alive
pools empty while the app serves on. And losses that stay the same become a smaller share of the requests. The search
tries that second, with the longest drain, so that a failure is the wait's fault, and shortens the drain again after.

Four things always hold:

- The search only proposes. It assumes that longer is safer, which is not always so, and it stops as soon as it can. An
  answer stands on its confirmation alone, which runs the very budget that is printed, on seeds that nothing else used.
- There are at most TRIES confirmations, so the chance that a wrong budget gets through by luck has a bound.
- A search that stops while a longer wait could still help never claims that there is no budget.
- A held key is never changed, and no pod is proposed that the API would refuse.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from math import sqrt
from typing import NamedTuple

from msgspec.structs import replace

from sim.errors import InputError
from sim.scenario.distributions import quantile
from sim.scenario.limits import check_whole
from sim.scenario.schema import Jobs, Scenario
from sim.trace.events import Kind
from sim.units import NEVER, SECOND
from sim.whatif.sweep.slow_proxies import losing_if_late
from sim.whatif.sweep.totals import Totals
from sim.whatif.tune import worst_case
from sim.whatif.tune.budgets import DRAIN, GRACE, KEEP_SERVING, PRE_STOP, Budgets, Candidate, Purpose, longest_hook
from sim.whatif.tune.rare_classes import comes_until_exit, has_pools_to_empty, is_endless, outlives_routing
from sim.whatif.tune.trials import TRIES, Confirmation, Objection, Trials
from sim.whatif.tune.worst_case import slowest_exit, whole_seconds

# Where requests keep coming, some wait always thins their losses out enough. But it saves no request, so the search
# tries only this many seconds. A wait that empties the keep-alive pools does end the losses, and may be longer.
LONGEST_THINNING = 120
LONGEST_EMPTYING = 3600

Judge = Callable[[Scenario], Objection | None]


class Found(NamedTuple):
    candidate: Candidate
    confirmation: Confirmation


class Search:
    def __init__(self, scenario: Scenario, held: Collection[str], max_loss: float, trials: Trials) -> None:
        self._given, self._held, self._max_loss, self._trials = scenario, held, max_loss, trials
        self._lag = whole_seconds(worst_case.slowest_proxy(scenario) + worst_case.probe_time(scenario))
        self._work = 1 + whole_seconds(worst_case.longest_work(scenario, max_loss / 100))
        self._least_drain = self._shortest_drain()
        self._most_drain = self._least_drain if DRAIN in held else max(self._least_drain, self._lag + self._work)
        self._all_classes: Judge = partial(trials.against_losses, names=list(scenario.traffic))
        self.budgets = Budgets(scenario, held, self._work)

    def _shortest_drain(self) -> int:
        """The drain is never 0, which many servers take to mean no limit."""
        jobs = self._given.jobs
        # A job that was acknowledged early cannot be given back, so even the longest must fit.
        at_risk = jobs.consumers and jobs.ack == "before" and jobs.on_stop == "finish-or-release"
        job = whole_seconds(worst_case.longest_job(self._given)) if at_risk else 0
        return max(1, job, self._lag if self._given.service.keep_serving >= NEVER else 0)

    def run(self, runs: int) -> Found | Objection:
        if self._trials.needs_shutdown and (objection := self._never_begins()):
            return objection
        attempts, refusals, objections = iter(range(1, TRIES + 1)), [], []
        for proposed in self._proposals():
            if isinstance(proposed, Objection):
                objections.append(proposed)
            elif isinstance(result := self._confirm(proposed, runs, attempts), Found):
                return result
            elif result:
                refusals.append(result)
        # The budget that came closest is reported, unless another one leaves it open whether a safe budget exists.
        closest_first = [*refusals, *sorted(objections, key=_distance)]
        return next((each for each in closest_first if not each.is_final), closest_first[0])

    def _never_begins(self) -> Objection | None:
        """Object if the shutdown never begins.

        A longer hook may happen to dodge a deadlock in the handler, but a budget must not rest on such luck.
        """
        shortest = self.budgets.limits_of(Candidate(PRE_STOP, self.budgets.least_hook, 1))
        if any(slowest_exit(replace(each, jobs=Jobs())).first(Kind.SHUTDOWN_BEGAN) for each in (self._given, shortest)):
            return None
        totals = self._trials.run(self._given, range(self._given.seed, self._given.seed + 8))
        return Objection("no-shutdown", self._given, totals) if totals.runs_with["no-shutdown"] else None

    def _proposals(self) -> Iterator[Candidate | Objection]:
        """Yield budgets, the best first. Each is worked out only if the one before it has failed."""
        too_lossy = []
        for waits_in in self._ways_to_wait():
            waited = self._cover_routing(waits_in)
            if isinstance(waited, Objection):
                yield waited
                continue
            yield (drained := self._shortest_drain_for(waited))
            if waits_in and isinstance(drained, Objection) and not is_endless(self._given, drained.traffic):
                too_lossy.append((waited, self._purpose(waits_in, drained.traffic)))
        # A wait that ends the losses comes before one that only thins them out.
        for waited, purpose in sorted(too_lossy, key=lambda each: each[1] == "thins"):
            yield self._wait_longer(waited._replace(purpose=purpose))

    def _ways_to_wait(self) -> list[str | None]:
        """A preStop sleep comes first, as it needs no change to the app, unless the app already serves on."""
        # The probe fails only after the signal, so no hook can wait for it.
        in_the_app = worst_case.probe_time(self._given) or self._given.service.keep_serving
        order = (KEEP_SERVING, PRE_STOP) if in_the_app else (PRE_STOP, KEEP_SERVING)
        return [key for key in order if key not in self._held] or [None]

    def _cover_routing(self, waits_in: str | None) -> Candidate | Objection:
        least = max(self.budgets.least_hook if waits_in == PRE_STOP else 0, self._known_wait(waits_in))
        start = Candidate(waits_in, least, self._most_drain)
        most = least + self._lag + self._work if waits_in else least
        return self._smallest(lambda wait: start._replace(wait=wait), least, most, self._trials.against_wait)

    def _known_wait(self, waits_in: str | None) -> int:
        """Where every late request is lost, the lag sets the wait. Sparse traffic might miss its last second."""
        given = self._given
        if not losing_if_late(given) or given.routing.removed_by == "exit":
            return 0
        lag, by_probe = worst_case.slowest_proxy(given) + worst_case.probe_time(given), worst_case.probe_time(given) > 0
        if waits_in == PRE_STOP and not by_probe:
            return max(0, whole_seconds(lag - given.service.keep_serving))
        if waits_in == KEEP_SERVING:
            pod = self.budgets.limits_of(Candidate(KEEP_SERVING, 0, 1)).pod
            hook = 0 if by_probe else min(quantile(pod.pre_stop, worst_case.TAIL), pod.pre_stop_fails_after)
            return max(0, whole_seconds(lag - hook))
        return 0

    def _shortest_drain_for(self, waited: Candidate) -> Candidate | Objection:
        """The class with the longest requests nearly always sets the drain. The other classes are then only checked."""
        traffic, losses = self._given.traffic, self._trials.against_losses
        names = sorted(traffic, key=lambda name: -worst_case.longest_request(traffic[name], 1 - self._max_loss))
        found: Candidate | Objection = waited._replace(drain=self._least_drain)
        for judge in (partial(losses, names=names[:1], aim=self._aim()), partial(losses, names=names[1:])):
            if isinstance(found, Candidate):
                found = self._longer_drain(found, judge)
        if isinstance(found, Objection):
            return found
        # If no deadline makes this check pass, the budget is still returned, and its headline names the check.
        gentler = self._longer_drain(found, self._trials.against_cancelling)
        if isinstance(gentler, Candidate) and gentler != found:
            # A longer drain may let more requests in, so every class is checked again.
            gentler = self._longer_drain(gentler, self._all_classes)
        return gentler if isinstance(gentler, Candidate) else found

    def _aim(self) -> float:
        """Return the part of the loss limit that the search aims for.

        The classes that come near the limit share the confirmation's requests. The more of them there are, the wider
        the margin that each needs.
        """
        classes, limit = self._given.traffic.values(), self._max_loss
        deadline = max((worst_case.longest_request(each, 1 - limit) for each in classes), default=0)
        near = sum(worst_case.longest_request(each, 1 - limit / 2) > deadline for each in classes)
        return max(0.5, 1 - 0.04 * sqrt(max(0, near - 1)))

    def _longer_drain(self, start: Candidate, judge: Judge) -> Candidate | Objection:
        return self._smallest(lambda drain: start._replace(drain=drain), start.drain, self._most_drain, judge)

    def _purpose(self, waits_in: str, name: str) -> Purpose:
        """Say what a longer wait would do for a class that no drain saves."""
        given, traffic = self._given, self._given.traffic[name]
        if traffic.connection == "keep-alive" and waits_in == KEEP_SERVING and has_pools_to_empty(given):
            return "pools"
        return "thins" if outlives_routing(given, traffic) else "drains"

    def _wait_longer(self, waited: Candidate) -> Candidate | Objection:
        """Find the shortest wait that keeps every class under the limit, and the drain that goes with it."""
        given, drain, most = self._given, self._most_drain, self._longest_wait(waited)
        # Clients that call until the exit lose more in a longer drain, so only for them may a shorter one help.
        drain_harms = any(comes_until_exit(given, each) for each in given.traffic.values())
        while isinstance(found := self._longer_wait(waited._replace(drain=drain), most), Objection):
            if drain == self._least_drain or not drain_harms:
                has_room = GRACE not in self._held or given.pod.grace > most * SECOND
                may_help = waited.purpose == "thins" or outlives_routing(given, given.traffic[found.traffic])
                return found._replace(gave_up=found.gave_up or (has_room and may_help))
            drain = max(self._least_drain, drain // 2)
        while isinstance(drained := self._shortest_drain_for(found), Candidate):
            if 2 * drained.drain >= found.drain or not drain_harms:
                return drained
            # A much shorter drain loses fewer requests, so a shorter wait may now be enough.
            found = self._longer_wait(drained._replace(wait=waited.wait), drained.wait)
            if isinstance(found, Objection):
                return drained
        return found

    def _longest_wait(self, waited: Candidate) -> int:
        given, most = self._given, waited.wait + self._lag + self._work
        if waited.purpose == "thins":
            most = waited.wait + 1
        if waited.waits_in == KEEP_SERVING and has_pools_to_empty(given):
            most = max(most, min(LONGEST_EMPTYING, most + whole_seconds(worst_case.emptying_pools(given))))
        keep_coming = any(outlives_routing(given, each) for each in given.traffic.values())
        return max(most, LONGEST_THINNING) if keep_coming else most

    def _longer_wait(self, start: Candidate, most: int) -> Candidate | Objection:
        return self._smallest(lambda wait: start._replace(wait=wait), start.wait + 1, most, self._all_classes)

    def _smallest(self, make: Callable[[int], Candidate], least: int, most: int, judge: Judge) -> Candidate | Objection:
        """Find the smallest figure that passes.

        The step doubles until a figure passes. Then the gap is halved, down to a second or a fiftieth of the figure.
        """
        failed, trying, step = least - 1, least, 1 + least // 25
        scenario = check_whole(self.budgets.tightest(make(trying)))
        while objection := judge(scenario):
            if trying >= most:
                return objection
            failed, trying, step = trying, min(most, trying + step), 2 * step
            try:
                scenario = check_whole(self.budgets.tightest(make(trying)))
            except InputError:  # So long a run would be too large to simulate.
                return objection._replace(gave_up=True)
        while trying - failed > max(1, trying // 50):
            middle = (failed + trying) // 2
            failed, trying = (middle, trying) if judge(self.budgets.tightest(make(middle))) else (failed, middle)
        return make(trying)

    def _confirm(self, proposed: Candidate, runs: int, attempts: Iterator[int]) -> Found | Objection | None:
        """Confirm a budget, raising it after each refusal. Return None if earlier proposals used up the attempts."""
        budgets, objection = self.budgets, None
        candidate = budgets.within_held_grace(proposed)
        while True:
            scenario = budgets.recommended(candidate)
            if longest_hook(scenario) > scenario.pod.grace:
                objection = objection or Objection("refused", scenario, Totals())
                break
            if (attempt := next(attempts, None)) is None:
                # More time may still have saved these requests, but no amount of it ends a hang.
                if objection and objection.kind in ("class", "lag") and scenario.routing.removed_by != "exit":
                    objection = objection._replace(gave_up=True)
                break
            result = self._trials.confirm(scenario, runs, attempt)
            if isinstance(result, Confirmation):
                return Found(candidate, result)
            objection, candidate = result, budgets.within_held_grace(self._raised(candidate, result))
            if budgets.recommended(candidate) == scenario:
                break  # The figure that would have to grow is held.
        needs = budgets.tightest(proposed).pod.grace
        too_short = GRACE in self._held and needs > self._given.pod.grace
        return objection._replace(needs=needs) if objection and too_short else objection

    def _raised(self, candidate: Candidate, objection: Objection) -> Candidate:
        longer_wait = candidate._replace(wait=candidate.wait + 1 + candidate.wait // 5)
        if objection.kind in ("lag", "no-shutdown"):
            return longer_wait
        if not objection.traffic and objection.kind != "job-lost":  # Something was killed, or came too late.
            tightest, tried = (
                self.budgets.tightest(candidate).pod.grace // SECOND,
                objection.scenario.pod.grace // SECOND,
            )
            return candidate._replace(spare=candidate.spare + max(0, tried - tightest) + 1 + tried // 5)
        traffic = self._given.traffic.get(objection.traffic)
        if traffic and comes_until_exit(self._given, traffic):
            return longer_wait
        if candidate.purpose != "routing" or (traffic and outlives_routing(self._given, traffic)):
            candidate = longer_wait
        return candidate._replace(drain=candidate.drain + 1 + candidate.drain // (10 if objection.is_certain else 25))


def _distance(objection: Objection) -> tuple[bool, float]:
    """Rank a failed budget. One that got as far as the classes came closer than one that did not cover routing."""
    share = objection.totals.sample(objection.traffic).share().value if objection.kind == "class" else 1
    return not objection.traffic, share
