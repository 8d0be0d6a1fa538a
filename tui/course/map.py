"""The list of levels, from which each is opened."""

from itertools import groupby
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from sim.course.catalogue import levels
from sim.course.challenge import Challenge
from sim.course.level import Level
from sim.course.opening import Puzzle, open_level
from sim.course.progress import ProgressFile
from sim.course.walkthrough import Walkthrough
from tui.course.challenge import ChallengeScreen
from tui.course.diagnosis import DiagnosisScreen
from tui.course.heading import CourseHeading
from tui.course.level_screen import LevelScreen, PathPosition
from tui.course.progress import show_notices
from tui.course.run_panes import size_of_setup
from tui.course.walkthrough import WalkthroughScreen
from tui.course.words import chapter_title, prose, standing
from tui.kit.canvas import Canvas
from tui.kit.cursor import Cursor
from tui.kit.drawing import Drawing
from tui.kit.help import HelpScreen
from tui.kit.key_hints import Hint, KeyHints
from tui.kit.lines import FAINT, MUTED, Line, Span, clip, glyph, hanging, spread
from tui.kit.marks import BLUE, GREEN
from tui.kit.moving import MovedByWheel, move_keys
from tui.kit.work import run_work
from tui.text import say

BAR = 20  # cells
WIDEST = 90


def screen_for(puzzle: Puzzle, position: PathPosition) -> LevelScreen:
    if isinstance(puzzle, Walkthrough):
        return WalkthroughScreen(puzzle, position)
    return ChallengeScreen(puzzle, position) if isinstance(puzzle, Challenge) else DiagnosisScreen(puzzle, position)


class MapScreen(Screen[None], MovedByWheel):
    """The levels of one path. With `first`, that level opens at once.

    If `first` is not on the path, as a teacher's level is not, it is the only level in the list.
    """

    CSS_PATH = "course.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        *move_keys(),
        Binding("pagedown,right", "move(8)"),
        Binding("pageup,left", "move(-8)"),
        Binding("home", "move(-1000)"),
        Binding("end", "move(1000)"),
        Binding("enter,space", "open"),
        Binding("c", "other_path"),
        Binding("q", "dismiss"),
    ]

    def __init__(self, progress: ProgressFile, path: str = "all", first: Level | None = None) -> None:
        super().__init__()
        self._progress, self._first = progress, first
        self._list, self._keys = Drawing(self._draw_list, classes="levels"), KeyHints()
        self._take(path, levels(path))
        if first and first not in self._levels:
            self._take("one", [first])
        if first:
            self._chosen = self._levels.index(first)

    def _take(self, path: str, on_path: list[Level]) -> None:
        self._path, self._levels = path, on_path
        self._chosen = self._progress.progress.where_to_go_on([level.place for level in on_path])
        self._rows: list[Level | str] = []
        for chapter, members in groupby(on_path, lambda level: level.chapter):
            self._rows += [*([chapter_title(chapter)] if path == "all" else []), *members]
        self._cursor = Cursor(len(self._rows))

    def compose(self) -> ComposeResult:
        yield CourseHeading(self._write_heading, filled=True)
        yield Drawing(self._draw_welcome, classes="welcome")
        yield self._list
        yield Drawing(self._draw_preview, classes="preview")
        yield self._keys

    def on_mount(self) -> None:
        self._redraw()
        show_notices(self, self._progress)
        if self._first:
            self.action_open()

    def _hints(self) -> list[Hint]:
        other = "course.key.cram" if self._path == "all" else "course.key.all"
        keys = {"up down": "course.key.select", "enter": "course.key.open", "c": other, "q": "course.key.quit"}
        return [(key, say(does)) for key, does in keys.items()]

    def _redraw(self) -> None:
        self._cursor.index = self._rows.index(self._levels[self._chosen])
        self._keys.show(*self._hints(), ("question_mark", say("course.key.help")))
        for part in self.query(Canvas):
            part.redraw()

    def _write_heading(self) -> tuple[Line, Line]:
        solved, total = sum(self._progress.progress.has_solved(each.place) for each in self._levels), len(self._levels)
        bar = [Span("━" * (BAR * solved // total), GREEN), Span("─" * (BAR - BAR * solved // total), FAINT)]
        count = Span(" " + say("course.solved-of", solved=solved, total=total), MUTED)
        return [Span(" " + say(f"course.path.{self._path}"), "bold")], [*bar, count]

    def _draw_welcome(self, width: int, height: int) -> list[Line]:
        through = self._path != "one" and all(each.place in self._progress.progress.levels for each in self._levels)
        text = say("course.welcome.through") if through else say(f"course.welcome.{self._path}")
        return hanging([Span(" ")], text, width - 1, GREEN if through else MUTED)

    def _draw_list(self, width: int, height: int) -> list[Line]:
        return [self._draw_row(index, min(width, WIDEST)) for index in self._cursor.visible(height)]

    def _draw_row(self, index: int, width: int) -> Line:
        level = self._rows[index]
        if isinstance(level, str):
            return [Span(f" {level}", f"bold {BLUE}")]
        left = [Span(" "), glyph(standing(level, self._progress.progress)), Span(f" {level.number:<4}", MUTED)]
        kind = Span(clip(say(f"course.kind.{level.kind}"), 13), MUTED)
        line = spread([*left, Span(prose(level.title))], [kind], width - 2)
        return self._cursor.row(index, line, width, "screen.pick")

    def _draw_preview(self, width: int, height: int) -> list[Line]:
        return hanging([Span(" ")], prose(self._levels[self._chosen].task), width - 1)

    def action_move(self, by: int) -> None:
        self._chosen = max(0, min(len(self._levels) - 1, self._chosen + by))
        self._redraw()

    def action_pick(self, row: int) -> None:
        self._chosen = sum(isinstance(each, Level) for each in self._rows[:row])
        self.action_open()

    def action_open(self) -> None:
        index, following = self._chosen, self._levels[self._chosen + 1 : self._chosen + 2]
        position = PathPosition(self._progress, index + 1, len(self._levels), following[0] if following else None)
        level = self._levels[index]
        self._progress.record_cramming(self._path == "cram")

        def opened(puzzle: Puzzle) -> None:
            self.app.push_screen(screen_for(puzzle, position), self._came_back)

        run_work(self, say("kit.running"), size_of_setup(level.setup()), lambda _: open_level(level), opened)

    def _came_back(self, move: int | None) -> None:
        if move is not None and self._chosen + move < len(self._levels):
            self._chosen += move
            self.action_open()
        self._redraw()

    def action_other_path(self) -> None:
        path = "cram" if self._path == "all" else "all"
        self._take(path, levels(path))
        self._redraw()

    def action_help(self) -> None:
        kinds = ("walkthrough", "repair", "break", "diagnose")
        about = [*(say(f"course.about.{kind}") for kind in kinds), say("course.legend")]
        self.app.push_screen(HelpScreen(say("course.path.all"), self._hints(), "\n".join(about)))
