import re
import runpy
from pathlib import Path

import pytest

import sim

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
MAKER = runpy.run_path(str(ROOT / "docs/make_pages.py"))


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)[1]


@pytest.mark.parametrize("page", MAKER["PARTS"])
def test_generated_parts_are_current(page):
    assert (ROOT / "docs" / page).read_text(encoding="utf-8") == MAKER["fresh"](page), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(first_block("results.md", "python"))
    assert (tmp_path / "run.jsonl").exists()


def test_the_example_scenario_runs(tmp_path):
    (tmp_path / "a.toml").write_text(first_block("scenarios.md", "toml"))
    assert sim.summarize(sim.simulate(sim.load(tmp_path / "a.toml")))["stop_signal_at"] == 10
