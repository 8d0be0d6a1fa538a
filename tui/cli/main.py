"""The `gracelab` command: the language, and the choice of a subcommand."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from io import StringIO, TextIOWrapper
from typing import Annotated

import typer
from typer._click.exceptions import ClickException

from sim.errors import located
from sim.reading.files import SHIPPED
from sim.reading.ledger import keeping_inputs
from sim.reading.names import choose
from tui.cli import status
from tui.cli.ending import end_cleanly, fail
from tui.text import LANGUAGES, language_of_locale, say, set_language

COMMANDS = (
    *("play", "list", "run", "lab", "compare", "probe", "sweep", "tune", "import", "export"),
    *("learn", "drill", "interview", "mark"),
)
THEMES = ("--light", "--dark")
PLAY_OPTIONS = ("--set", "--seed", "--present", *THEMES)
OWN_FOLDERS = [SHIPPED.with_name(package) for package in ("scenarios", "sim", "tui")]


def main(arguments: list[str] | None = None) -> None:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # The caller has closed this stream.
            setattr(sys, name, StringIO())
        elif isinstance(stream, TextIOWrapper):  # Glyphs and Chinese must survive a redirection, on Windows too.
            stream.reconfigure(encoding="utf-8", errors="replace")
    end_cleanly(lambda: _dispatch(sys.argv[1:] if arguments is None else arguments))


def _dispatch(arguments: list[str]) -> None:
    arguments = _command_first(_take_language(arguments))
    app = typer.Typer(help=say("cli.about"), pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_root())
    for name in _commands_needed(arguments):
        command = import_module(f"tui.cli.{name}_command").command
        app.command(name, help=say(f"cli.command.{name}"), epilog=say("cli.epilog"))(command)
    with keeping_inputs(OWN_FOLDERS):
        _run(app, arguments)


def _run(app: typer.Typer, arguments: list[str]) -> None:
    """Run the command, and handle what Typer raises.

    Left alone, Typer prints a wrong argument with its escape codes, and ends several kinds of trouble with status 1.
    """
    try:
        # Typer drops a `--`, and probe must know where it stood, so it gets the arguments as `obj` too.
        exit_status = app(arguments, prog_name="gracelab", obj=arguments, standalone_mode=False)
    except ClickException as error:
        error.show(usage := StringIO())
        fail(usage.getvalue().rstrip(), status.BAD_INPUT)
    except typer.Abort as abort:  # Typer turns any EOFError into an Abort, but that is a crash like any other.
        raise abort.__cause__ or KeyboardInterrupt from None
    except SystemExit as ended:
        if isinstance(ended.__context__, BrokenPipeError):
            raise ended.__context__ from None
        raise
    sys.exit(exit_status or status.OK)


def _command_first(arguments: list[str]) -> list[str]:
    """Options of `play` with no command mean `play`. The theme may also stand before a command."""
    first, second = [*arguments, "", ""][:2]
    if first in THEMES and second in COMMANDS:
        return [second, first, *arguments[2:]]
    return ["play", *arguments] if first.partition("=")[0] in PLAY_OPTIONS else arguments


def _commands_needed(arguments: list[str]) -> Sequence[str]:
    """Name the commands to import. Only help, a misspelling and the shell's completion need them all."""
    if not arguments:
        return COMMANDS if "_GRACELAB_COMPLETE" in os.environ else ()
    return arguments[:1] if arguments[0] in COMMANDS else COMMANDS


def _take_language(arguments: list[str]) -> list[str]:
    """`--lang` is read before anything else, because the help is translated too."""
    set_language(language_of_locale())
    rest, words = [], iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if name == "--lang":
            typed = value if equals else next(words, "")
            with located("--lang"):
                set_language(choose(typed.replace("_", "-").partition("-")[0], LANGUAGES))
        else:
            rest += [word, *words] if word == "--" else [word]
    return rest


def _root() -> Callable[..., None]:
    def root(
        context: typer.Context,
        version: Annotated[bool, typer.Option("--version", help=say("cli.version"))] = False,
        lang: Annotated[str, typer.Option(metavar="en|zh", help=say("cli.lang"), show_default=False)] = "",
    ) -> None:
        if version:
            print("gracelab", import_module("importlib.metadata").version("gracelab"))
            raise typer.Exit
        if context.invoked_subcommand is None:
            import_module("tui.cli.home_command").command()

    return root
