from itertools import pairwise

import pytest

from sim.course.catalogue import built_in_level
from sim.course.interview.case import INHERITED, draw_case
from sim.course.interview.interview import FOLLOW_UPS, POOR_QUESTIONS, QUESTIONS_ALLOWED, Interview
from sim.course.interview.proofs import PROOFS, prove
from sim.course.interview.scoring import LISTENS_FOR, conclude, levels_to_revisit, scores
from sim.course.progress import ProgressFile
from sim.course.topics import SYLLABUS
from sim.errors import InputError

# This case's model answer serves on for 3 s, drains for 18 s, and waits 3 s each for the children and the flush.
CASE = draw_case(1)._replace(
    **{"grace": 30, "stop_signal": "SIGTERM", "hook": 5, "connections": "plain", "lag": 7, "retry": "none"},
    **{"upload": 13, "job": 5, "child_exit": 2, "runtime": "plain", "flush": 2},
)


def failed(case, design):
    return [name for name, proof in prove(case, design).items() if not proof.passed]


def test_for_many_seeds_the_model_answer_passes_and_the_starting_design_does_not():
    for case in map(draw_case, range(60)):
        assert failed(case, case.model_design()) == [], case
        assert failed(case, case.starting_design()), case


def test_the_model_answer_loses_only_exports():
    for case in map(draw_case, range(60)):
        assert {request.traffic for request in case.model_run().requests if request.lost} <= {"exports"}


def test_knowing_another_cases_answer_by_heart_seldom_helps():
    cases = [case for case in map(draw_case, range(200)) if case.grace == 30][:41]
    passes = [not failed(case, known.model_design()) for known, case in pairwise(cases)]
    assert sum(passes) <= len(passes) / 10


@pytest.mark.parametrize(
    ("topic", "other_fact", "design"),
    [
        ("who-signals", {"stop_signal": "SIGQUIT"}, {}),
        ("who-spends", {"hook": 8}, {}),
        ("in-flight", {"connections": "streams"}, {"service.end_streams": False}),
        ("in-flight", {"connections": "pooled"}, {"service.keep_alive": "keep"}),
        ("refusal", {"lag": 9}, {}),
        ("durations", {"upload": 17}, {}),
        ("ownership", {"job": 60}, {"jobs.on_stop": "finish"}),
        ("children", {"child_exit": 4}, {}),
        ("runtime", {"runtime": "retrying"}, {"service.handler": "flag"}),
        ("runtime", {"runtime": "retrying"}, {"service.handler": "sigwait"}),
        ("runtime", {"runtime": "early-thread"}, {"service.handler": "sigwait"}),
        ("success", {"flush": 4}, {}),
    ],
)
def test_each_hidden_fact_alone_decides_whether_a_design_passes(topic, other_fact, design):
    other, design = CASE._replace(**other_fact), {**CASE.model_design(), **design}
    assert other.question() == CASE.question()
    assert [name for name, fact in other.facts().items() if fact != CASE.facts()[name]] == [topic]
    assert not failed(CASE, design)
    assert failed(other, design)


@pytest.mark.parametrize(
    ("mistake", "proof"),
    [
        ({"service.handler": "unsafe"}, "real-tree"),
        ({"service.drain_deadline": 10}, "mixed-requests"),
        ({"service.close_dependencies": "first"}, "mixed-requests"),
        ({"service.keep_serving": 0}, "traffic-stops"),
        ({"service.fail_readiness": False}, "traffic-stops"),
        ({"service.admission": "stop-accepting"}, "traffic-stops"),
        ({"jobs.idempotent": False}, "jobs"),
        ({"children.forward": False}, "children"),
        ({"children.reap": "once"}, "children"),
        ({"service.second_signal": "restart"}, "second-signal"),
        ({"service.second_signal": "shorten"}, "second-signal"),
        ({"service.flush_limit": "never"}, "records"),
        ({"service.flush_limit": 1}, "records"),
        ({"children.wait_limit": "never"}, "records"),
    ],
)
def test_one_mistake_fails_its_own_proof_and_no_other(mistake, proof):
    assert failed(CASE, {**CASE.model_design(), **mistake}) == [proof]


def test_a_design_unlike_the_model_answer_passes_if_it_works():
    other = {"pod.entrypoint": "init", "service.handler": "signalfd", "service.admission": "reject"}
    assert not failed(
        CASE._replace(retry="status"), {**CASE.model_design(), **other, "service.keep_serving": CASE.lag - CASE.hook}
    )


def test_a_503_loses_the_uploads_that_a_refusal_would_not():
    case, design = CASE._replace(retry="status"), {**CASE.model_design(), "service.keep_serving": 0}
    assert not failed(case, design)
    assert set(failed(case, design | {"service.admission": "reject"})) == {"traffic-stops"}


def test_the_form_shows_nothing_that_depends_on_a_hidden_fact():
    other = draw_case(2)._replace(seed=CASE.seed)
    assert [each.held for each in CASE.choices({})] == [each.held for each in other.choices({})]
    assert list(CASE.model_design()) == list(INHERITED)


def test_a_fact_is_revealed_only_by_its_question_and_poor_questions_use_up_the_allowance():
    interview = Interview(1, 20)
    assert interview.reply("runtime") is None
    for topic in [*POOR_QUESTIONS, *POOR_QUESTIONS, *interview.case.facts()]:
        interview.ask(topic)
    assert list(interview.known_facts()) == list(interview.case.facts())[: QUESTIONS_ALLOWED - len(POOR_QUESTIONS)]


def test_an_impossible_value_leaves_the_design_as_it_was():
    interview = Interview(1, 20)
    with pytest.raises(InputError):
        interview.decide("service.keep_serving", "soon")
    assert interview.design == interview.case.starting_design()


def test_the_clock_runs_from_the_beginning_to_the_end():
    now = [100.0]
    interview = Interview(1, 2, lambda: now[0])
    now[0] = 500
    interview.begin()
    now[0] = 530
    assert (interview.seconds_left, interview.is_overdue) == (90, False)
    now[0] = 621
    assert (interview.seconds_left, interview.is_overdue) == (0, True)
    interview.end()
    assert not interview.is_overdue


def do_everything_right(interview):
    for topic in interview.case.facts():
        interview.ask(topic)
    interview.design = interview.case.model_design()
    for name in FOLLOW_UPS:
        interview.answer(name, interview.follow_up(name).answer)


def percents(interview):
    return {thing: score.percent for thing, score in scores(interview).items()}


def test_a_flawless_interview_is_recorded_with_full_marks_and_nothing_to_revisit():
    interview = Interview(3, 20)
    do_everything_right(interview)
    conclude(interview, ProgressFile())
    assert ProgressFile().progress.interviews[0].scores == dict.fromkeys(LISTENS_FOR, 100)
    assert levels_to_revisit(interview) == {}


def test_what_is_right_only_after_the_first_run_counts_half():
    interview = Interview(3, 20)
    interview.run_design()
    do_everything_right(interview)
    interview.end()
    assert percents(interview)["evidence"] == 100 * (0.5 + 1 + 2) / 5


def test_an_unsafe_handler_costs_the_handler_score_alone_and_leads_to_its_level():
    interview = Interview(3, 20)
    do_everything_right(interview)
    interview.decide("service.handler", "unsafe")
    interview.end()
    assert percents(interview) == dict.fromkeys(LISTENS_FOR, 100) | {"handler": 60}
    assert ["rule.handler" in built_in_level(name).teaches for name in levels_to_revisit(interview)] == [True]


def test_what_is_still_wrong_is_revisited_before_what_was_put_right():
    interview = Interview(3, 20)
    interview.run_design()
    do_everything_right(interview)
    interview.followed_up = {"handler": True}
    interview.end()
    assert {item.partition(".")[0] for item in levels_to_revisit(interview).values()} == {"follow-up"}


def test_what_the_candidate_says_they_said_is_not_scored():
    interview = Interview(3, 20)
    interview.end()
    before = percents(interview)
    interview.said = {"arrives", "handler"}
    assert percents(interview) == before


def test_every_question_proof_and_follow_up_of_the_syllabus_is_scored_once():
    parts = {"ask": CASE.facts(), "proof": PROOFS, "follow-up": FOLLOW_UPS, "listen": LISTENS_FOR}
    assert all([f"{part}.{name}" for name in names] == SYLLABUS[part] for part, names in parts.items())
    scored = sorted(item for items in LISTENS_FOR.values() for item in items)
    assert scored == sorted([*SYLLABUS["ask"], *SYLLABUS["proof"], *SYLLABUS["follow-up"], "rule.handler"])
