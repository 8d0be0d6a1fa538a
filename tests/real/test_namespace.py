import os
import signal
import subprocess
import sys

import pytest

from sim import InputError
from sim.real.namespace import Container, Exit

pytestmark = [pytest.mark.real, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]


def shell(script, **options):
    return Container(["sh", "-c", script], stdout=subprocess.PIPE, **options)


def test_the_command_is_pid_1_and_its_exit_code_comes_through():
    with shell("echo $$; exit 3") as container:
        assert (container.stdout.read(), container.wait()) == (b"1\n", Exit(3))


def test_pid_1_drops_sigterm_but_not_sigkill():
    with Container(["sleep", "60"]) as container:
        container.send_signal("SIGTERM")  # had it been fatal, the status would be settled by now
        container.send_signal("SIGKILL")
        assert container.wait() == Exit(137, "SIGKILL")


def test_behind_a_pause_process_sigterm_kills():
    with Container(["sleep", "60"], pid1=False) as container:
        container.send_signal("SIGTERM")
        assert container.wait() == Exit(143, "SIGTERM")


@pytest.mark.parametrize("pid1", [True, False])
def test_leftovers_go_when_the_main_process_does(pid1):
    with shell("sleep 600 & exit 0", pid1=pid1) as container:
        assert container.stdout.read() == b""  # the pipe would stay open as long as `sleep` lived


def test_the_callers_mask_and_ignored_signals_do_not_leak_in():
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    action = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with Container(["grep", "-E", "SigBlk|SigIgn", "/proc/self/status"], stdout=subprocess.PIPE) as container:
            sets = [int(line.split()[1], 16) for line in container.stdout]
    finally:
        signal.signal(signal.SIGHUP, action)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    assert [each & 0x7FFFFFFF for each in sets] == [0, 0]


def test_the_command_dies_with_its_launcher():
    with shell("exec sleep 600") as container:
        os.kill(container.launcher_pid, signal.SIGKILL)
        assert (container.stdout.read(), container.wait()) == (b"", Exit(137, "SIGKILL"))


def test_a_missing_command_is_bad_input():
    with pytest.raises(InputError, match="cannot start /no/such"):
        Container(["/no/such"])
