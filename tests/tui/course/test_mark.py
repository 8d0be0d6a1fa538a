import csv
import io

import pytest

from sim.course.catalogue import levels

LEVEL = "drain-deadline"


@pytest.fixture
def hand_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, lines):
        (tmp_path / name).write_text(f'base = "sigkill"\n{lines}\n', encoding="utf-8")
        return name

    return write


@pytest.mark.parametrize("level", [each.name for each in levels() if each.knobs])
def test_a_starter_file_is_the_level_as_shipped(gracelab, tmp_path, level):
    (path := tmp_path / "start.toml").write_text(gracelab("learn", level, "--starter").out, encoding="utf-8")
    result = gracelab("mark", level, path, "--json")
    (marked,) = result.json["files"]
    assert (result.status, marked["result"], marked["changes"]) == (1, "unsolved", {})


def test_a_file_that_works_is_solved_however_it_is_written(gracelab, hand_in):
    files = [
        hand_in("a.toml", "service.drain_deadline = 24.5"),
        hand_in("b.toml", '[Service]\r\ndrainDeadline = "25 s"'),
    ]
    result = gracelab("mark", LEVEL, *files)
    assert result.status == 0 and "2 of 2 solved" in result.out


def test_an_instant_inside_a_list_can_be_handed_in(gracelab, tmp_path):
    start = gracelab("learn", "charged-twice", "--starter").out
    (path := tmp_path / "a.toml").write_text(start.replace('at = "2s"', 'at = "4.2s"'), encoding="utf-8")
    (marked,) = gracelab("mark", "charged-twice", path, "--json").json["files"]
    assert (marked["result"], marked["changes"]) == ("solved", {"signals.1.at": "4.2s"})


@pytest.mark.parametrize(
    ("cheap", "reason"),
    [
        ('pod.grace = "1h"', "pod.grace: this level allows 30s .. 60s"),
        ("traffic.export = false", "traffic.export: may not be added or removed"),
        ("traffic.export.in_flight = 0", "traffic.export.in_flight: may not be changed"),
        ("seed = 5", "seed: may not be changed"),
        ('signals = [{ at = "1s" }]', "signals.1: may not be added or removed"),
    ],
)
def test_a_cheap_answer_is_outside_the_limits(gracelab, hand_in, cheap, reason):
    result = gracelab("mark", LEVEL, hand_in("a.toml", f'service.drain_deadline = "25s"\n{cheap}'), "--json")
    (marked,) = result.json["files"]
    assert (result.status, marked["result"]) == (1, "outside-limits") and reason in marked["reasons"][0]


def test_one_bad_file_does_not_stop_the_rest(gracelab, hand_in, tmp_path):
    (tmp_path / "binary.toml").write_bytes(b"\xff\x00")
    files = [hand_in("typo.toml", "pod.grase = 1"), "binary.toml", "missing.toml", "."]
    files += [hand_in("hasty.toml", 'service.drain_deadline = "5s"'), hand_in("ok.toml", "service.drain_deadline = 25")]
    result = gracelab("mark", LEVEL, *files, "--csv")
    rows = list(csv.DictReader(io.StringIO(result.out)))
    assert [row["result"] for row in rows] == [*["unreadable"] * 4, "unsolved", "solved"]
    assert "did you mean 'grace'" in rows[0]["reasons"] and "at most 10 requests lost" in rows[4]["reasons"]
    assert result.status == 2


def test_a_file_name_stays_text(gracelab, hand_in):
    assert gracelab("mark", LEVEL, hand_in("=1+1.toml", ""), "--csv").out.splitlines()[1].startswith("'=1+1.toml,")
    printed = gracelab("mark", LEVEL, hand_in("[red]\x1b[2J.toml", "")).out
    assert "[red]" in printed and "\x1b" not in printed


def test_a_level_with_nothing_to_hand_in_says_so(gracelab, hand_in):
    result = gracelab("mark", "case-search", hand_in("a.toml", ""))
    assert result.status == 2 and "only repair and break" in result.err
