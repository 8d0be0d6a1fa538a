"""The keys and the mouse wheel that move a selection. Both run the action `move`, with the number of rows."""

from textual.binding import Binding
from textual.widget import Widget


def move_keys(page: int = 0) -> list[Binding]:
    """Bind the up and down keys, and also the page keys if `page` says how many rows they move."""
    steps = {"down": 1, "up": -1, "pagedown": page, "pageup": -page}
    return [Binding(key, f"move({rows})") for key, rows in steps.items() if rows]


class MovedByWheel(Widget):
    async def on_mouse_scroll_down(self) -> None:
        await self.run_action("move(1)")

    async def on_mouse_scroll_up(self) -> None:
        await self.run_action("move(-1)")
