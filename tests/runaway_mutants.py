"""A pytest plug-in for `make mutants`. It ends a mutant that loops for ever.

mutmut's own time-out counts on the wall and for all tests together. A short one would take a busy machine for a
runaway, and count a survivor as caught. This one counts the processor's time, for each test.
"""

import signal

from mutmut.state import state


def pytest_runtest_call(item):
    if usual := state().duration_by_test.get(item.nodeid):
        signal.signal(signal.SIGPROF, lambda *_: signal.raise_signal(signal.SIGXCPU))  # mutmut's sign of a time-out
        signal.setitimer(signal.ITIMER_PROF, 1 + 3 * usual)


def pytest_runtest_teardown():
    signal.setitimer(signal.ITIMER_PROF, 0)
