"""Files as PowerShell and Excel save them, CSV as Excel reads it, and text that a terminal would obey."""

import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import sim
from sim.reading.files import SHIPPED, decode
from tui.kit.spreadsheet import csv_text


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    return name


def samples(text, encoding, **options):
    duration = {"file": saved("latency.csv", text, encoding), **options}
    return sim.load("interview", {"traffic.api.duration": duration}).traffic["api"].duration.samples


@given(st.lists(st.integers(0, 0x2FF) | st.integers(0x4E00, 0x9FFF)).map(lambda codes: "".join(map(chr, codes))))
@example("µ")
@example("Â§¶\x01\x02")
@example("# coding: cp1252\né")
def test_valid_utf_8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == decode(text.encode("utf-8-sig")) == text


@pytest.mark.parametrize(("title", "encoding"), [("商店", "utf-16"), ("订单服务", "gbk"), ("Café München", "cp1252")])
def test_a_scenario_keeps_its_title(title, encoding):
    assert sim.load(saved("shop.toml", f'title = "{title}"\n[pod]\ngrace = "45s"\n', encoding)).title == title


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (SHIPPED / "labs/merge.toml", ["lab", "--json"]),
        (SHIPPED / "lessons/2.2-drain-deadline.toml", ["learn", "--starter"]),
        (SHIPPED / "recordings/interview.jsonl", ["run", "--json"]),
        ("FROM node\nSTOPSIGNAL SIGQUIT\nCMD npm start\n", ["import"]),
        ("kind: Pod\nspec:\n  terminationGracePeriodSeconds: 45\n  containers: [{name: app}]\n", ["import"]),
    ],
)
def test_what_powershell_redirects_reads_the_same(gracelab, source, words):
    text = source.read_text("utf-8") if isinstance(source, Path) else source
    plain, wide = (gracelab(*words, saved("file", text, encoding)) for encoding in ("utf-8", "utf-16"))
    assert plain.status == 0 and wide == plain


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("接口,耗时（毫秒）\n下单,12.5\n支付,1340\n", "gbk"),
        ("Café;Durée (ms)\nthé;12,5\nGröße;1\xa0340\n", "cp1252"),
        ("12500µs\n1.34秒\n", "utf-16"),
        ("path,ms\nZoë's piñata ☕ 東京,12.5\n/?s,1340\n", "utf-8"),
    ],
)
def test_a_spreadsheets_latencies_are_read(text, encoding):
    assert samples(text, encoding) == (12_500, 1_340_000)


@pytest.mark.parametrize(
    ("text", "written", "read"),
    [
        ("Dauer (µs)\n12\n", "cp1252", "gbk"),
        ("Dauer\xa0µs\n12\n", "cp1252", "gbk"),
        ("Qualité_s\n12\n", "cp1252", "gbk"),
        ("12500 µs\n3ms\n", "cp1252", "gbk"),
        ("\xa0\xa012\n3\n", "cp1252", "gbk"),
        ("path|ms|status\ncafé|7|200\n", "cp1252", "gbk"),
        ("time (秒)\n12\n", "gbk", "cp1252"),
        ("time (μs)\n12\n", "gbk", "cp1252"),
        ("path,ms\n/a,1\n/b,2\n合计,3\n", "gbk", "cp1252"),
        ("time (µs)\n12\n", "utf-8", "cp1252"),
        ("time (µs)\n12\n", "utf-8", "gbk"),
        ("time (μs)\n12\n", "cp1252", "cp1252"),
        ("time (微秒)\n12\n", "cp1252", "cp1252"),
    ],
)
def test_a_wrong_guess_never_changes_a_figure(text, written, read):
    with pytest.raises(sim.InputError, match=r"line \d has a garbled unit"):
        samples(text.encode(written, "replace").decode(read), "utf-8", unit="ms")


def test_csv_has_the_mark_that_excel_needs_only_when_it_needs_it():
    assert csv_text([["file"], ["张三"]]).encode() == "file\n张三\n".encode("utf-8-sig")
    assert csv_text([["file"], ["a"]]) == "file\na\n"


CODES, IN_TOML = "\x1b]0;x\x07\x9b2J", r"\u001b]0;x\u0007\u009b2J"


@pytest.mark.parametrize(
    "command",
    [
        "run s{}.toml",
        "run sigkill --set title={} --set traffic.{}.rate=3",
        "run sigkill --set {}=1",
        "run sigkill --save {}/a",
        "run sigkill {}",
        "run --{}",
        "{}",
        "compare s{}.toml run.jsonl",
        "export s{}.toml -o out{}.html",
        "export s{}.toml -o out.svg",
        "lab l{}.toml",
        "mark drain-deadline s{}.toml {} --csv",
        "import Dockerfile.{}",
        "probe --port 20999 --junit out.xml --trial {} -- true",
    ],
)
def test_escape_codes_reach_neither_the_terminal_nor_a_report(gracelab, command):
    saved(f"s{CODES}.toml", f'base = "shell-pid1"\ntitle = "{IN_TOML}"\n[traffic."{IN_TOML}"]\nrate = 2')
    saved(f"l{CODES}.toml", f'title = "{IN_TOML}"\nsteps = [{{ do = "spawn", name = "{IN_TOML}" }}]')
    saved(f"Dockerfile.{CODES}", f"FROM a\nCMD {CODES} start\n")
    recording = (SHIPPED / "recordings/interview.jsonl").read_text("utf-8")
    saved("run.jsonl", recording.replace('"system":"', f'"system":"{IN_TOML}'))
    result = gracelab(*command.replace("{}", CODES).split())
    shown = result.out + result.err + "".join(path.read_text("utf-8") for path in Path().glob("out*"))
    assert "]0;x" in shown and not re.search("[\x07\x1b\x9b]", shown)
