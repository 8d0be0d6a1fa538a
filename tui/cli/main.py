"""The `gracelab` command: the language, the choice of a subcommand, and how errors end."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from importlib import import_module
from io import StringIO, TextIOWrapper
from typing import Annotated, Any, TextIO

import typer

from sim.errors import GracelabError, InputError, Unsupported, located
from sim.reading.names import choose
from tui.text import LANGUAGES, language_of_locale, say, say_error, set_language

COMMANDS = (
    *("play", "list", "run", "lab", "compare", "probe", "sweep", "tune", "import", "export"),
    *("learn", "drill", "interview", "mark"),
)
THEMES = ("--light", "--dark")
PLAY_OPTIONS = ("--set", "--seed", "--present", *THEMES)
BAD_INPUT, UNSUPPORTED, CLOSED_PIPE = 2, 3, 141


def main(arguments: list[str] | None = None) -> None:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # closed by the caller
            setattr(sys, name, StringIO())
        elif isinstance(stream, TextIOWrapper):  # glyphs and Chinese must survive a redirection on Windows too
            stream.reconfigure(encoding="utf-8", errors="replace")
    _ending_cleanly(_dispatch)(sys.argv[1:] if arguments is None else arguments)


def _dispatch(arguments: list[str]) -> None:
    """Each command is guarded by itself as well, or Typer would turn its closed pipe into status 1."""
    arguments = _command_first(_take_language(arguments))
    app = typer.Typer(help=say("cli.about"), pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_ending_cleanly(_root()))
    for name in _commands_needed(arguments):
        command = import_module(f"tui.cli.{name}_command").command
        app.command(name, help=say(f"cli.command.{name}"), epilog=say("cli.epilog"))(_ending_cleanly(command))
    app(arguments, prog_name="gracelab", obj=arguments)  # Typer drops a `--`, and probe must know where it stood


def _command_first(arguments: list[str]) -> list[str]:
    """Options of `play` with no command mean `play`. The theme may also stand before a command."""
    first, second = [*arguments, "", ""][:2]
    if first in THEMES and second in COMMANDS:
        return [second, first, *arguments[2:]]
    return ["play", *arguments] if first.partition("=")[0] in PLAY_OPTIONS else arguments


def _commands_needed(arguments: list[str]) -> Sequence[str]:
    """Importing no others keeps start-up short. Help, a misspelling and the shell's completion need them all."""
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
            import_module("tui.cli.play_command").command()

    return root


def _ending_cleanly(action: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(action)
    def guarded(*arguments: Any, **options: Any) -> Any:
        try:
            try:
                return action(*arguments, **options)
            finally:
                sys.stdout.flush()  # a full disk must show here, not as Python exits
        except GracelabError as error:
            _fail(error)
        except BrokenPipeError:
            _discard(sys.stdout)
            sys.exit(CLOSED_PIPE)
        except OSError as error:
            _discard(sys.stdout)
            _fail(InputError("{reason}", reason=f"{error.filename or say('cli.output')}: {error.strerror or error}"))

    return guarded


def _fail(error: GracelabError) -> None:
    try:
        print(f"gracelab: {say_error(error)}", file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)
    sys.exit(UNSUPPORTED if isinstance(error, Unsupported) else BAD_INPUT)


def _discard(stream: TextIO) -> None:
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
