import pkgutil
import re
import runpy
from pathlib import Path

import pytest

import sim

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
SOURCES = [file for folder in ("sim", "tui", "tests", "docs") for file in (ROOT / folder).rglob("*.py")]
MAKER = runpy.run_path(str(ROOT / "docs/make_pages.py"))

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)[1]


@pytest.mark.parametrize("page", MAKER["PARTS"])
def test_generated_parts_are_current(page):
    assert (ROOT / "docs" / page).read_text(encoding="utf-8") == MAKER["fresh"](page), "run `make docs`"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_index_lists_every_page():
    listed = re.findall(r"\]\((.*?)\)", (ROOT / "docs/README.md").read_text(encoding="utf-8"))
    assert {ROOT / "docs" / path for path in listed} == set(ROOT.glob("docs/*/*.md"))


@each_page
def test_the_source_that_a_page_names_exists(page):
    text = page.read_text(encoding="utf-8")
    paths = re.findall(r"(?<![\w/-])(?:sim|tui|tests|scenarios|docs)/[\w./*-]*[\w/]", text)
    assert [path for path in paths if not any(ROOT.glob(path))] == []
    assert set(re.findall(r"`(\w+\.py)`", text)) <= {file.name for file in SOURCES}
    for module in re.findall(r"-m (tests[\w.]+)", text):
        assert (ROOT / f"{module.replace('.', '/')}.py").exists()
    for name in re.findall(r"`((?:sim|tui)(?:\.\w+)+)", text):
        pkgutil.resolve_name(name)


def test_the_pages_that_the_source_names_exist():
    texts = [file.read_text(encoding="utf-8") for file in [*SOURCES, ROOT / "Makefile", ROOT / "tests/recorder/run.sh"]]
    named = {page for text in texts for page in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(first_block("reference/results.md", "python"))
    assert (tmp_path / "run.jsonl").exists()


def test_the_example_scenario_runs(tmp_path):
    (tmp_path / "a.toml").write_text(first_block("reference/scenarios.md", "toml"))
    assert sim.summarize(sim.simulate(sim.load(tmp_path / "a.toml")))["stop_signal_at"] == 10
