import asyncio

import pytest

from sim.lab import Lab, built_in_labs, load_lab, make_lab, run_lab
from tests.lab.notation import brief
from tui import text
from tui.kit.app import GracelabApp
from tui.kit.choice import ChoiceDialog
from tui.kit.lines import width_of
from tui.kit.save import SaveScreen
from tui.lab.screen import LabScreen
from tui.lab.words import lab_title


def play(lab, *keys, click=None):
    """The screen after some keys, what it shows, and what is on top of it."""
    screen = LabScreen(lab)

    async def press():
        app = GracelabApp(screen)
        async with app.run_test(size=(80, 24)) as pilot:
            await pilot.press(*keys)
            if click:
                await pilot.click(offset=click)
            panels = (screen.heading, screen.steps, screen.threads, screen.explanation)
            lines = [line for panel in panels for line in panel.lines]
            return "\n".join("".join(run.text for run in line) for line in lines), app.screen_stack[-1:]

    return screen, *asyncio.run(press())


def test_json_has_the_result(gracelab):
    result = gracelab("lab", "eintr", "--json")
    assert (result.status, brief(result.json)) == (0, "3 main:TERM, 3 main:read=EINTR")


def test_without_a_terminal_every_step_is_printed_with_its_rule(gracelab):
    out = gracelab("lab", "merge").out
    assert out.count("merges with the first") == 4 and "Linux's habit" in out and "1 handler run" in out


def test_the_list_names_every_built_in_lab_in_both_languages(gracelab):
    listed = gracelab("lab", "--list", "--json").json
    assert len(listed) >= 12 and all(each["name"] in gracelab("lab", "--list").out for each in listed[:2])
    chinese = gracelab("lab", "--list", "--json", "--lang", "zh").json
    assert [each["name"] for each, english in zip(chinese, listed, strict=True) if each == english] == []


def test_a_users_title_is_not_translated_for_its_file_name():
    text.set_language("zh")
    assert lab_title(Lab((), title="Mine", name="merge")) == "Mine"


def test_an_impossible_step_exits_with_2_and_its_number(gracelab, tmp_path):
    (path := tmp_path / "bad.toml").write_text('steps = [{ do = "call", call = "read" }, { do = "spawn", name = "a" }]')
    result = gracelab("lab", path)
    assert result.status == 2 and "bad.toml: step 2: 'main' is inside read" in result.err


def test_the_sandbox_needs_a_terminal(gracelab):
    result = gracelab("lab")
    assert result.status == 2 and "--list" in result.err


def test_a_users_text_stays_text(gracelab, tmp_path):
    (path := tmp_path / "x.toml").write_text('title = "\\u001b[31m[b]"\nsteps = [{ do = "spawn", name = "[/]{x}" }]')
    for shown in (gracelab("lab", path).out, play(load_lab(path), "right", "down", "c")[1]):
        assert "\x1b" not in shown and "[b]" in shown and "[/]{x}" in shown


def test_stepping_shows_masks_calls_pending_signals_and_the_rule():
    _, shown, _ = play(load_lab("sigwait"), "end", "left")
    rows = [line.replace("▸", "").split() for line in shown.splitlines()]
    assert ["worker", "TERM", "epoll_wait", "–"] in rows and ["pending", "●TERM"] in rows
    assert "Every thread blocks SIGTERM" in shown and "step 7 of 8" in shown


def test_a_click_goes_to_a_step():
    assert play(load_lab("merge"), click=(10, 5))[0].sandbox.at == 3


def test_a_lab_built_by_key_is_saved_and_runs_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = ["a", "enter", "n", "b", "down", "c", "enter", "w", "z", "s", "f", "enter"]
    screen, shown, _ = play(Lab(()), *keys)
    assert brief(run_lab(load_lab("my-lab.toml")).result()) == "5 worker-1:TERM, 5 worker-1:read=EINTR"
    assert "Saved" in shown and not screen.sandbox.unsaved


def test_an_impossible_order_is_explained_and_not_added():
    screen, shown, _ = play(Lab(()), "c", "enter", "b")
    assert "'main' is inside read" in shown and len(screen.sandbox.lab.steps) == 1


def test_saving_asks_before_it_replaces_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "my-lab.toml").write_text("mine")
    *_, (top,) = play(Lab(()), "s", "f", "enter")
    assert isinstance(top, SaveScreen) and path.read_text() == "mine"


def test_leaving_asks_about_unsaved_steps():
    *_, (top,) = play(make_lab([]), "s", "q")
    assert isinstance(top, ChoiceDialog)


def test_opening_another_lab_asks_about_unsaved_steps():
    screen, _, (top,) = play(make_lab([]), "s", "o", "enter")
    assert isinstance(top, ChoiceDialog) and len(screen.sandbox.lab.steps) == 1
    assert play(make_lab([]), "s", "o", "enter", "down", "enter")[0].sandbox.lab.name == "merge"


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_every_built_in_step_is_whole_at_80_by_24(language):
    text.set_language(language)
    for lab in built_in_labs():
        screen = LabScreen(lab)
        for at in range(len(lab.steps) + 1):
            screen.sandbox.go(at)
            lines = screen.explanation.draw(80, 6)
            assert len(lines) <= 6 and max(map(width_of, lines)) <= 80
