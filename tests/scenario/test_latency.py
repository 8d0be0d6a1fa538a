import csv
import io
import json
import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sim
from sim.errors import InputError
from sim.scenario.latency.samples import LatencyFile, parse_samples
from sim.scenario.writing import to_toml

KEY = "traffic.api.duration"
NAMED = {"column": "duration"}


def milliseconds(text, **options):
    return [time / 1000 for time in parse_samples(text, LatencyFile(Path(), **{"unit": "ms"} | options)).samples]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("12.5\n1340\n", {}),
        ("# from the log\r\n\r\n 1340 \r\n12.5", {}),
        ("12,5\r1340\r", {}),
        ("１２.５\n1 340\n", {}),
        ("Latency report\n\nduration\n12,5\n1.340\n", {}),
        ("duration\n12.5\n1,340\n", NAMED),
        ("duration, ms\n12,5\n1340,0\n", NAMED),
        ("duration, ms\n12,5\n1340,0\n", {}),
        ("duration (s)\nn/a\n0.0125\n1.34\n", {"unit": ""}),
        ("12.5 ms\n1.34s\n", {"unit": ""}),
        ("12500µs\n0m1.34s\n", {"unit": "h"}),
        ("00:00:00.0125\n0:00:01.34\n", {"unit": ""}),
        ("1.25E+01\n1.34e3\n", {}),
        ("path,duration\n/a,12.5\n/b,1340\n", {}),
        ("March 2024\n12.5\n1340\n", {}),
        ("1 12.5\n2 1340\n", {"column": "2"}),
        ("1,12.5\n2,1340\n", {"column": 2}),
        ('id,duration\n1,"12,5"\n2,"1.340,0"\n', NAMED),
        ("sep=;\nid;Duration\n1;12,5\n;\n2;1\u202f340\n", NAMED),
        ("Duration,,\nExported,2024,\n,,\nid,duration,\n1,12.5,\n2,1'340,\n", NAMED),
        ("id\tduration_ms\n1\t12,5\nid\tduration_ms\n2\t1340\n", NAMED | {"unit": ""}),
        ("id,durationMs\n1,12.5\n2,1340\n3,\n4,N/A\n", NAMED | {"unit": ""}),
        ("id,duration\n,(s)\n1,0.0125\n2,1.34\n", NAMED | {"unit": ""}),
        ("duration,unit\n12.5,ms\n1.34,s\n", NAMED),
        ('agent,duration\nX11; a; b,12.5\n"two\nlines",1340\n', NAMED),
        ("id  duration\n1   12.5\n22  1340\n", NAMED),
        ("接口,耗时（毫秒）\n甲,12.5\n乙,1340\n", {"column": "耗时", "unit": ""}),
    ],
)
def test_files_as_people_save_them_give_the_same_samples(text, options):
    assert milliseconds(text, **options) == [12.5, 1340]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("850\n1,234\n", {}, "line 2: the mark in '1,234' may be for decimals or thousands"),
        ("850\n1.234\n", {}, "decimals or thousands"),
        ("id;duration\n1;1.234\n", NAMED, "decimals or thousands"),
        ("1,120\n2,95\n", {}, "one number or two columns"),
        ("1,120\n2,0\n", {}, "one number or two columns"),
        ("id ms\n1 120\n2 950\n", {}, "one number or two columns"),
        ("id,ms\n1,120\n2,95\n3\n", {}, "several columns"),
        ("1,5\n2.5\n", {}, "line 2: '2.5' is not a duration, or is not written like"),
        ("id,ms\n1,120\n2,95\n", {}, "several columns of figures; set `column` to one of: 'id', 'ms'"),
        ("id,duration\n1,12,5\n", NAMED, "line 2 has 3 cells, not 2"),
        ("id,time\n1,12\n", NAMED, "no column 'duration' with figures; choose from: 'id', 'time'"),
        ("duration,duration\n1,12\n", NAMED, "two columns"),
        ("duration (s)\n12\n", {}, "the header says s, but `unit` says ms"),
        ("12\n1s\n", {"unit": ""}, "no unit"),
        ("latency_min\n12\n", {"unit": ""}, "no unit"),
        ("12\n-1\n", {}, "line 2: '-1' is not a duration"),
        ("12\ntimeout\n", {}, "line 2 holds something else"),
        ("duration\ntimeout\n12\n", {}, "line 2 holds something else"),
        ("about 120\n12\n", {}, "line 1 holds something else"),
        ("12\n#DIV/0!\n", {}, "line 2 holds something else"),
        ("path,duration\n/a,1\n/b,2\nTotal,3\n", NAMED, "line 4 is a total"),
        ('duration,note\n1,a\n2,"b\n3,c\n', NAMED, "line 3 has a quote that is not closed"),
        ('duration,note\n1,a\n2,"b\n3,"c\n4,d\n', NAMED, "line 3 has a quote that is not closed"),
        ("path,status,took\n/a,200,PT4S\n", {}, "in the column 'status', do not look like durations"),
        ("path,n,duration_ms\n/a,200,-\n", {}, "do not look like durations"),
        ("[120, 4000, 90]", {}, "list in brackets"),
        ("30s+\n12\n", {}, "line 1 holds something else"),
        ("1O0\n12\n", {}, "line 1 holds something else"),
        ("01:30\n", {}, "line 1: '01:30' is not a duration"),
        ("1709287200000\n", {}, "longer than 24h"),
        ("duration\n", NAMED, "holds no durations"),
        ("1\x002\x00", {}, "UTF-8"),
        pytest.param("1" * 20_001, {}, "past the limit", id="long line"),
        pytest.param("\n" * 1_100_000, {}, "past the limit", id="many lines"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(text, options, cause):
    with pytest.raises(InputError) as refused:
        milliseconds(text, **options)
    assert cause in str(refused.value)


def test_a_spreadsheets_minutes_and_seconds_are_read():
    assert milliseconds("00:01.5\n01:40.0\n") == [1500, 100_000]


def test_too_many_samples_are_refused(monkeypatch):
    monkeypatch.setattr("sim.scenario.latency.samples.MAX_SAMPLES", 10)
    assert len(milliseconds("1\n" * 10)) == 10
    with pytest.raises(InputError, match="1 to 10 durations"):
        milliseconds("1\n" * 11)


def test_the_decimal_mark_can_be_stated():
    assert milliseconds("850\n1,234\n", decimal=",") == [1.234, 850]
    assert milliseconds("850\n1,234\n", decimal=".") == [850, 1234]


@given(
    hundredths=st.lists(st.integers(0, 10**9), min_size=1, max_size=8),
    marks=st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), ("\xa0", ","), ("'", ".")]),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    titles=st.lists(st.sampled_from([[], ["Duration"], ["Run", 7], ["", ""], ["a, b; c"]]), max_size=3),
    note=st.text('a1,;|" \n', max_size=6),
    position=st.integers(0, 2),
    suffix=st.sampled_from(["", "ms", " ms"]),
)
def test_whatever_a_spreadsheet_writes_is_read_exactly(
    hundredths, marks, separator, quoting, titles, note, position, suffix
):
    def row(cell, *others):
        return [*others[:position], cell, *others[position:]]

    local = str.maketrans(dict(zip(",.", marks, strict=True)))
    cells = [f"{each / 100:,.2f}".translate(local) + suffix for each in hundredths]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(
        [*titles, row("duration", "status", "note"), *(row(cell, 200, note) for cell in cells)]
    )
    assert milliseconds(file.getvalue(), **NAMED) == sorted(each / 100 for each in hundredths)


@given(
    st.lists(st.sampled_from([*'019.,;:|"\t\n\n\r -#e', "ms", "duration", "unit", "n/a", "total"])).map("".join),
    st.sampled_from([None, "duration", "", 1, 2]),
)
def test_any_text_gives_samples_or_an_input_error(text, column):
    with suppress(InputError):
        times = milliseconds(text, column=column)
        assert times and times == sorted(times) and times[0] >= 0


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working directory. `team/` has a scenario, and a latency file with the same name as the one here."""
    (tmp_path / "team").mkdir()
    (tmp_path / "l.csv").write_text("7\n")
    (tmp_path / "team/l.csv").write_bytes(b"\xef\xbb\xbfid,duration\r\n1,30\r\n2,10\r\n")
    (tmp_path / "team/s.toml").write_text(f'{KEY} = {{ file = "l.csv", column = "duration", unit = "ms" }}')
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_file_is_found_from_the_scenario_that_names_it(folder):
    (folder / "child.toml").write_text('base = "team/s.toml"')
    assert sim.load("child.toml").traffic["api"].duration.samples == (10_000, 30_000)


def test_set_finds_a_file_from_the_working_directory(folder, gracelab):
    gracelab("run", "team/s.toml", "--set", 'service.flush={ file = "l.csv", unit = "ms" }', "--save", "t.jsonl")
    assert sim.load_trace("t.jsonl").scenario.service.flush.samples == (7000,)


def test_set_can_name_a_file_for_the_scenario_of_a_trace(folder, gracelab):
    gracelab("run", "team/s.toml", "--save", "t.jsonl")
    ran = gracelab("run", "t.jsonl", "--set", 'pod.pre_stop={ file = "l.csv", unit = "s" }', "--json")
    assert ran.json["stop_signal_at"] == 7


def test_traces_and_saved_scenarios_do_not_need_the_file(folder):
    scenario = sim.load("team/s.toml")
    sim.save_trace(sim.simulate(scenario), "t.jsonl")
    (folder / "saved.toml").write_text(to_toml(scenario))
    (folder / "team/l.csv").unlink()
    assert sim.load_trace("t.jsonl").scenario.traffic == sim.load("saved.toml").traffic == scenario.traffic


def test_a_scenario_cannot_name_files_without_end(folder):
    (folder / "s.toml").write_text("".join(f'traffic.c{n}.duration.file = "l.csv"\n' for n in range(51)))
    with pytest.raises(InputError, match="more than 50 latency files"):
        sim.load("s.toml")


def test_a_trace_cannot_name_a_file(folder):
    sim.save_trace(sim.simulate(sim.load("team/s.toml")), "t.jsonl")
    first, _, rest = (folder / "t.jsonl").read_text().partition("\n")
    header = json.loads(first)
    header["scenario"]["traffic"]["api"]["duration"] = {"file": "l.csv", "unit": "ms"}
    (folder / "t.jsonl").write_text(f"{json.dumps(header)}\n{rest}")
    with pytest.raises(InputError, match="not in a trace or a fix"):
        sim.load_trace("t.jsonl")


@pytest.mark.parametrize("fix", ['service.flush = { file = "l.csv", unit = "s" }', '"service.flush.FILE" = "l.csv"'])
def test_a_fix_cannot_name_a_file(folder, fix):
    (folder / "s.toml").write_text(f"[fix]\n{fix}")
    scenario = sim.load("s.toml")
    with pytest.raises(InputError, match="not in a trace or a fix"):
        sim.change(scenario, scenario.fix)


@pytest.mark.parametrize("column", [{}, NAMED, {"column": 1}])
@pytest.mark.parametrize("text", ["token=hunter2\n", "5\nhunter2\n", "user,password,id\nroot,hunter2,0\nx,y,1,2\n"])
def test_an_error_does_not_show_the_text_of_some_other_file(text, column):
    with pytest.raises(InputError) as refused:
        milliseconds(text, **column)
    assert "hunter" not in str(refused.value)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(folder):
    os.mkfifo("pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        sim.load("interview", {KEY: {"file": "pipe", "unit": "ms"}})
