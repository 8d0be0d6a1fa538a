"""How every command opens its screen."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from tui.text import say

if TYPE_CHECKING:
    from textual.screen import Screen


Light = Annotated[bool, typer.Option("--light/--dark", help=say("replay.option.light"))]


def show(screen: "Screen[Any]", light: bool) -> None:
    from tui.kit.app import GracelabApp

    app = GracelabApp(screen, light=light)
    app.run()
    if app.return_code:  # raised only now, when the terminal is back as it was
        raise app.crash or RuntimeError("the screen stopped with the error above")
