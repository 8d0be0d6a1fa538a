"""Work that may take long, kept off the thread that answers keys."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from threading import Thread
from typing import TypeVar

from textual.events import Callback
from textual.widget import Widget

Result = TypeVar("Result")


class Background:
    """One piece of work at a time. Textual's own thread workers would hold up quitting until they were done."""

    def __init__(self, owner: Widget) -> None:
        self._owner = owner
        self._awaited: object = None

    @property
    def busy(self) -> bool:
        return self._awaited is not None

    def start(self, work: Callable[[], Result], then: Callable[[Result], None]) -> None:
        future: Future[Result] = Future()
        self._awaited = future

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:  # raised again where the result is asked for
                future.set_exception(error)
            self._owner.post_message(Callback(partial(self._finish, future, then)))

        Thread(target=run, daemon=True).start()

    def cancel(self) -> None:
        """The result will be thrown away."""
        self._awaited = None

    def _finish(self, future: Future[Result], then: Callable[[Result], None]) -> None:
        if future is self._awaited:
            self._awaited = None
            then(future.result())
