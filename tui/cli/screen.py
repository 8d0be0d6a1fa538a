"""How every command opens its screen."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from tui.text import say

if TYPE_CHECKING:
    from textual.screen import Screen

Light = Annotated[bool, typer.Option("--light/--dark", help=say("replay.option.light"))]


def show(screen: "Screen[Any]", light: bool) -> None:
    from tui.app import GracelabApp

    GracelabApp(screen, light=light).run()
