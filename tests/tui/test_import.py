import io
import json
import subprocess
import sys
import tomllib

import pytest

from tests.guides import follow

POD = """
kind: Pod
metadata: {name: shop}
spec:
  terminationGracePeriodSeconds: 20
  containers:
  - {name: web, command: [app], lifecycle: {preStop: {exec: {command: [/drain]}}}}
"""


@pytest.fixture
def piped(monkeypatch, gracelab):
    def run(text, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return gracelab("import", "-", *options)

    return run


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_output_runs_and_standard_error_names_the_key_to_set(piped, gracelab, tmp_path, language):
    imported = piped("\ufeff" + POD, "--lang", language)
    assert imported.status == 0
    assert [line.split()[1] for line in imported.err.splitlines()] == ["pod.pre_stop"]
    (tmp_path / "s.toml").write_text(imported.out, encoding="utf-8")
    assert gracelab("run", tmp_path / "s.toml", "--json").json["stop_signal_at"] == 20


def test_each_setting_is_marked_as_read_or_assumed(piped):
    result = piped(POD, "--json").json
    marks = {line.split()[0]: line.split("  # ")[1] for line in result["toml"].splitlines() if "  # " in line}
    assert len(marks) == len(result["entries"])
    starts = [marks[key].partition(":")[0] for key in ("grace", "pre_stop", "rate")]
    assert starts == ["read", "assumed, CHECK", "assumed"]


@pytest.mark.parametrize("text", ['"\n[jobs]\nconsumers = 9\n#', "\r\x1b[2J\x00\x7f\x85\u2028", "\ud800{0}\\", "😀"])
def test_text_from_a_manifest_stays_a_comment_or_a_string(piped, text):
    def imported(word):
        lifecycle = {"preStop": {"exec": {"command": ["drain", word]}}, "stopSignal": word}
        app = {"name": "web", "command": ["app", word], "lifecycle": lifecycle}
        pod = {"kind": word, "metadata": {"name": word}, "spec": {"containers": [app, {"name": word}]}}
        result = piped(json.dumps(pod), "--container", "web")
        assert (result.out + result.err).replace("\n", "").isprintable()
        return tomllib.loads(result.out) | {"title": ""}

    assert imported(text) == imported("plain")


BOMBS = {
    "aliases": "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)),
    "merges": "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)),
    "loop": "&a {items: [*a]}",
    "long-aliases": f"a: &a {'x' * 100_000}\nb: [{'*a,' * 1000}]",
    "nesting": "[\n" * 200_000,
    "documents": "---\n" * 100_000,
    "values": "[" + "[]," * 3_000_000 + "[]]",
    "pods": json.dumps([{"containers": []}] * 2001),
    "size": "#" * 10_000_001,
    "Dockerfile": "FROM x\nRUN " + "a \\\n" * 100_000,
}
UNDER_A_CAP = """
import resource, sys
from tui.cli.main import main
resource.setrlimit(resource.RLIMIT_AS, (300_000_000, 300_000_000))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for path in sys.argv[1:]:
    try:
        main(["import", path])
    except SystemExit as ended:
        print(ended.code)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
def test_input_past_the_limits_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    for name, text in BOMBS.items():
        (tmp_path / name).write_text(text)
    paths = [tmp_path / name for name in BOMBS]
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["2"] * len(BOMBS), done.stderr
    assert [line for line in done.stderr.splitlines() if "limit" not in line.rpartition(str(tmp_path))[2]] == []


def test_the_manual_page_can_be_followed(tmp_path):
    follow("reference/import.md", tmp_path)
