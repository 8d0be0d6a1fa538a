"""What a language's runtime does with a signal for which the app has no code, and how npm exits after its child.

The kernel shields PID 1 only from default actions. Go and the JVM install handlers of their own, so they get no shield.
"""

from typing import Literal

from sim import linux
from sim.scenario.schema import Scenario
from sim.units import MILLISECOND

# "raise" puts the default action back and sends itself the signal. PID 1 survives that, and exits with GO_EXIT_CODE.
Reaction = Literal["exit", "raise", "ignore"]

GO_EXIT_CODE = 2
# When a signal has killed its child, npm sends itself the same one. As PID 1 it survives that, lingers, and gives up.
LAUNCHER_LINGERS = 500 * MILLISECOND
LAUNCHER_EXIT_CODE = 1

_ENDING = ("SIGTERM", "SIGINT", "SIGHUP")
_REACTIONS: dict[str, dict[linux.Signal, Reaction]] = {
    "plain": {},
    "go": {
        **dict.fromkeys(_ENDING, "raise"),
        "SIGQUIT": "exit",  # after a dump of its goroutines
        **dict.fromkeys(("SIGUSR1", "SIGUSR2", "SIGPWR"), "ignore"),
    },
    "jvm": {**dict.fromkeys(_ENDING, "exit"), "SIGQUIT": "ignore"},  # SIGQUIT only prints its threads
}


def reactions(scenario: Scenario) -> dict[linux.Signal, Reaction]:
    """The runtime's reaction to each signal that the scenario sends. The app's own handlers replace these."""
    return {signal: what for signal, what in _REACTIONS[scenario.service.runtime].items() if signal in scenario.sent}


def exit_code(scenario: Scenario, signal: linux.Signal) -> int:
    """The exit code that the runtime uses when `signal` makes it exit."""
    return GO_EXIT_CODE if scenario.service.runtime == "go" else linux.exit_code(signal)
