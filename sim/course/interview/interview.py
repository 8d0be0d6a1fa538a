"""One candidate's interview: what they asked, designed and answered, and how much time they have left."""

import time
from collections.abc import Callable
from random import Random

from sim.course.drill.families import make_question
from sim.course.drill.question import Question
from sim.course.interview.case import Design, draw_case
from sim.course.interview.proofs import Proof, prove
from sim.message import Message

# The candidate is offered these too, but no answer to them would change the design.
POOR_QUESTIONS = ("cloud", "more-grace", "catch-sigkill", "assume", "replicas", "log-format", "cpu")
QUESTIONS_ALLOWED = 10
USUAL_MINUTES = 20

# The model cannot judge an answer in words. So each follow-up is also put as a question from this drill family.
FOLLOW_UPS = {
    "handler": "handler-safety",
    "thread": "which-thread",
    "term-and-kill": "exit-code",
    "readiness": "late-request",
    "half-done-job": "job-fate",
    "pre-stop": "sigkill-time",
    "forced-kill": "forced-kill",
}


class Interview:
    def __init__(self, seed: int, minutes: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.case = draw_case(seed)
        self.minutes, self._clock = minutes, clock
        self._began_at: float | None = None
        self._ended_at: float | None = None
        self.on_offer = [*self.case.facts(), *POOR_QUESTIONS]
        Random(f"offer/{seed}").shuffle(self.on_offer)
        self.asked: list[str] = []
        self.asked_first: list[str] = []  # the topics asked before the design was first run
        self.design: Design = self.case.starting_design()
        self.runs: list[dict[str, Proof]] = []  # the proofs from each run of the design
        self.followed_up: dict[str, bool] = {}  # whether each follow-up was answered rightly
        self.said: set[str] = set()  # the points that the candidate ticked as spoken

    def begin(self) -> None:
        self._began_at = self._clock()

    def end(self) -> None:
        """Stop the clock and run the design as it stands, whether or not the candidate has run it."""
        self._ended_at = self._clock()
        self.run_design()

    @property
    def has_ended(self) -> bool:
        return self._ended_at is not None

    @property
    def is_overdue(self) -> bool:
        return not (self.seconds_left or self.has_ended)

    @property
    def seconds_left(self) -> float:
        now = self._clock() if self._ended_at is None else self._ended_at
        return max(0, 60 * self.minutes - (0 if self._began_at is None else now - self._began_at))

    @property
    def questions_left(self) -> int:
        return QUESTIONS_ALLOWED - len(self.asked)

    def ask(self, topic: str) -> None:
        if topic not in self.asked and self.questions_left:
            self.asked.append(topic)
            if not self.runs:
                self.asked_first.append(topic)

    def reply(self, topic: str) -> Message | None:
        """The interviewer's reply on a topic, or None if the candidate has not asked about it."""
        if topic not in self.asked:
            return None
        return self.case.facts().get(topic) or Message(f"interview.brush-off.{topic}")

    def known_facts(self) -> dict[str, Message]:
        return {topic: fact for topic, fact in self.case.facts().items() if topic in self.asked}

    def decide(self, key: str, written: object) -> None:
        """Change one setting of the design. A value that the pod cannot have raises InputError and changes nothing."""
        design = {**self.design, key: written}
        self.case.scenario(design)
        self.design = design

    def run_design(self) -> None:
        self.runs.append(prove(self.case, self.design))

    def follow_up(self, name: str) -> Question:
        return make_question(FOLLOW_UPS[name], Random(f"follow-up/{self.case.seed}/{name}"))

    def answer(self, name: str, choice: int) -> None:
        self.followed_up.setdefault(name, choice == self.follow_up(name).answer)
