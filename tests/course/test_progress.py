import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock

from sim.course import progress
from sim.course.progress import ProgressFile

STORED = Path(__file__).parents[1] / "fixtures" / "progress-1.json"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "progress.json"


def notices(file):
    return [str(notice) for notice in file.take_notices()]


def test_the_first_format_still_opens_and_takes_more(path):
    shutil.copy(STORED, path)
    ProgressFile(path).record_level("drain-deadline", solved=True)
    file = ProgressFile(path)
    assert file.progress.has_solved("what-is-a-signal") and file.progress.levels["drain-deadline"].tries == 4
    assert file.progress.drill["job-fate"].misses == 2
    assert file.progress.interviews[0].scores == {"listen.order": 0.75}
    assert notices(file) == []


def test_looking_creates_nothing(tmp_path):
    assert ProgressFile(tmp_path / "new" / "progress.json").progress.levels == {}
    assert not (tmp_path / "new").exists()


def test_a_later_miss_does_not_take_a_solved_level_away(path):
    file = ProgressFile(path)
    file.record_level("a", solved=True)
    file.record_level("a", solved=False)
    assert ProgressFile(path).progress.has_solved("a")


def test_windows_that_write_at_once_lose_nothing(path):
    def work(window):
        for _ in range(15):
            window.record_drill("shared", missed=True)

    windows = [ProgressFile(path) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, windows))
    assert ProgressFile(path).progress.drill["shared"].misses == 45


@pytest.mark.parametrize(
    "damage", [b"", b'{"format": 1, "lev', b"\xff\xfe\x00", b"[]", b'{"format": 1, "drill": {"a": {"tries": -1}}}']
)
def test_a_damaged_file_is_set_aside_and_never_overwritten(path, damage):
    for content in (damage, b"damaged again"):
        path.write_bytes(content)
        file = ProgressFile(path)
        assert "damaged" in notices(file)[0]
        file.record_level("a", solved=True)
    assert [each.read_bytes() for each in sorted(path.parent.glob("*damaged*"))] == [damage, b"damaged again"]
    assert ProgressFile(path).progress.has_solved("a")


def test_damage_under_an_open_window_keeps_what_that_window_knew(path):
    file = ProgressFile(path)
    file.record_level("a", solved=True)
    path.write_text("oops")
    file.record_level("b", solved=True)
    assert list(ProgressFile(path).progress.levels) == ["a", "b"]


def test_a_file_saved_by_notepad_is_not_damaged(path):
    path.write_bytes(b"\xef\xbb\xbf" + STORED.read_bytes().replace(b"\n", b"\r\n"))
    assert ProgressFile(path).progress.has_solved("what-is-a-signal")


def test_a_newer_file_gets_one_message_and_is_not_touched(path):
    path.write_text(newer := '{"format": 2, "levels": ["another shape"]}')
    file = ProgressFile(path)
    file.record_level("a", solved=True)
    (notice,) = notices(file)
    assert "newer gracelab" in notice
    assert path.read_text() == newer and file.progress.has_solved("a")


def test_a_full_disk_leaves_the_file_whole_and_the_lesson_going(path, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    shutil.copy(STORED, path)
    file = ProgressFile(path)
    monkeypatch.setattr(Path, "replace", no_space)
    file.record_level("a", solved=True)
    assert "No space left" in notices(file)[0]
    assert path.read_bytes() == STORED.read_bytes() and file.progress.has_solved("a")


def test_a_folder_that_cannot_be_made_is_only_a_notice(path):
    path.write_text("a file where the folder belongs")
    file = ProgressFile(path / "progress.json")
    file.record_level("a", solved=True)
    assert "not being saved" in notices(file)[0] and file.progress.has_solved("a")


def test_what_could_not_be_saved_is_saved_with_the_next_change(path, monkeypatch):
    monkeypatch.setattr(progress, "LOCK_WAIT_SECONDS", 0)
    file = ProgressFile(path)
    with FileLock(path.with_suffix(".lock")):
        file.record_level("a", solved=True)
    assert "locked" in notices(file)[0]
    file.record_level("b", solved=True)
    assert {name: each.tries for name, each in ProgressFile(path).progress.levels.items()} == {"a": 1, "b": 1}


def test_the_path_goes_on_at_a_new_level_and_then_at_one_that_was_missed(path):
    file = ProgressFile(path)
    file.record_level("a", solved=True)
    file.record_level("b", solved=False)
    assert file.progress.where_to_go_on(["a", "b", "c"]) == 2
    assert file.progress.where_to_go_on(["a", "b"]) == 1
