"""A glyph and a colour for every outcome, so that none depends on colour alone.

The colours are from Okabe and Ito's palette for colour-blind viewers, in shades that read on dark and on light.
"""

from typing import NamedTuple

BLUE = "#3b8fd0"
GREEN = "#12a077"
AMBER = "#c48300"
RED = "#e2590f"
PURPLE = "#c2669e"
GREY = "#868b94"


class Mark(NamedTuple):
    glyph: str
    colour: str


# The word for each outcome has the key `word.<outcome>` in the catalogue of texts.
MARKS = {
    # Requests
    "unsent": Mark("·", GREY),
    "waiting": Mark("○", BLUE),
    "running": Mark("●", BLUE),
    "completed": Mark("✓", GREEN),
    "cancelled": Mark("⊘", AMBER),
    "failed": Mark("!", RED),
    "rejected": Mark("⊣", PURPLE),
    "refused": Mark("⊗", PURPLE),
    "reset": Mark("✕", RED),
    "retried": Mark("↷", GREY),
    # Jobs, which can also be completed
    "redelivered": Mark("↷", AMBER),
    "duplicated": Mark("‼", RED),
    "lost": Mark("✕", RED),
    # Children
    "reaped": Mark("✓", GREEN),
    "killed": Mark("✕", RED),
    "zombie": Mark("†", AMBER),
    # Checks
    "pass": Mark("✓", GREEN),
    "fail": Mark("✕", RED),
    "untested": Mark("–", GREY),
    # Whole results, which can also pass or fail
    "lossy": Mark("△", AMBER),
    "inconclusive": Mark("?", AMBER),
}
