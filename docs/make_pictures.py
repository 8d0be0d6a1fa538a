"""Takes the docs' pictures from the running product. Run it with `make docs`; it needs Chromium."""

import asyncio
import html
import re
import subprocess
import tempfile
from pathlib import Path

from rich.cells import cell_len

import sim
from sim.lab import load_lab
from tui.home.screen import HomeScreen
from tui.kit.app import GracelabApp
from tui.lab.screen import LabScreen
from tui.replay.screen import ReplayScreen
from tui.text import set_language

FOLDER = Path(__file__).with_name("pictures")
CELL_WIDTH = 12.2
MID_DRAIN = ["]"] * 7


def home():
    """The home screen plays by itself. Here it rests on the finished run, so that the picture is always the same."""
    screen = HomeScreen(sim.simulate(sim.load("interview")))

    def rest(seconds):
        screen.playhead.go(screen.playhead.end)
        screen.redraw()

    screen.advance = rest
    return screen


def replay(name):
    return lambda: ReplayScreen(sim.simulate(sim.load(name)))


# The language, the screen, the terminal's size, and the keys to press.
PICTURES = {
    "home": ("en", home, (80, 24), []),
    "home.zh": ("zh", home, (80, 24), []),
    "replay": ("en", replay("interview"), (124, 32), MID_DRAIN),
    "why": ("en", replay("shell-pid1"), (100, 28), ["end", "enter"]),
    "lab": ("en", lambda: LabScreen(load_lab("two-slots")), (100, 24), ["right"] * 6),
}


async def as_svg(screen, size, keys):
    app = GracelabApp(screen)
    async with app.run_test(size=size) as pilot:
        await pilot.press(*keys)
        await pilot.pause(0.5)
        return app.export_screenshot()


def _by_cells(text):
    """Rich measures by characters, and a Chinese one takes two cells."""
    return f'textLength="{CELL_WIDTH * cell_len(html.unescape(text[2]))}"{text[1]}{text[2]}'


def write_png(svg, path):
    """A PNG looks the same everywhere. The SVG would depend on each reader's fonts."""
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL).replace("Fira Code", "DejaVu Sans Mono")
    svg = re.sub(r'textLength="[\d.]+"([^>]*>)([^<]*)', _by_cells, svg)
    width, height = (round(float(n)) for n in re.search(r'viewBox="0 0 (\S+) (\S+)"', svg).groups())
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(f'<meta charset="utf-8"><body style="margin:0;overflow:hidden">{svg}', encoding="utf-8")
        flags = ["--headless", "--no-sandbox", "--default-background-color=00000000", f"--user-data-dir={folder}"]
        shot = [f"--window-size={width},{height}", f"--screenshot={path}", page.as_uri()]
        subprocess.run(["chromium", *flags, *shot], check=True, capture_output=True)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, (language, screen, size, keys) in PICTURES.items():
        set_language(language)
        write_png(asyncio.run(as_svg(screen(), size, keys)), FOLDER / f"{name}.png")
