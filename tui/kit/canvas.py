"""The base of every widget that must be quick: it uses Textual's Line API, and repaints only lines that changed."""

from functools import lru_cache
from itertools import zip_longest
from string import Template

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.color import Color
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui.kit.app import DARK, LIGHT
from tui.kit.lines import Line


@lru_cache(maxsize=1024)
def _style(written: str, dark: bool, ground: Color) -> Style:
    theme = DARK if dark else LIGHT
    style = Style.parse(Template(f"{theme.foreground} on {ground.hex6} {written}").substitute(theme.variables))
    if style.dim:  # Terminals differ too much in how they show "dim", so the colour is faded here instead.
        faded = Color.from_rich_color(style.color).blend(ground, 0.45 if dark else 0.35)
        style += Style(color=faded.rich_color, dim=False, bold=False)
    return style


class Canvas(Widget):
    """A subclass writes `draw`, and calls `redraw` when what it shows has changed. Text is never read as markup."""

    _drawn: list[Line] | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    @property
    def lines(self) -> list[Line]:
        if self._drawn is None:
            self._drawn = self.draw(*self.size) if self.size.area else []
        return self._drawn

    def redraw(self) -> None:
        before, self._drawn = self._drawn, None
        if before is None or not self.display:
            self.refresh()
        elif rows := [y for y, (old, new) in enumerate(zip_longest(before, self.lines)) if old != new]:
            width = self.size.width
            self.refresh(*(Region(0, y, width, 1) for y in rows))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._paper = self.app.theme != LIGHT.name, self.background_colors[1]
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line, (dark, ground) = self.lines[y] if y < len(self.lines) else [], self._paper
        return Strip([Segment(span.text, _style(span.style, dark, ground)) for span in line])

    def on_resize(self) -> None:
        self._drawn = None
        self.refresh()

    async def on_click(self, click: events.Click) -> None:
        x, y = click.get_content_offset_capture(self)
        for span in self.lines[y] if 0 <= y < len(self.lines) else ():
            x -= cell_len(span.text)
            if x < 0:
                if span.action:
                    await self.run_action(span.action)
                return
