"""The exit statuses of every command. Pipelines act on them, so each has one meaning."""

OK = 0
FAILED = 1  # A check failed, or two runs differ. This is never a fault of gracelab's own.
BAD_INPUT = 2  # The input is wrong, or an output cannot be written.
UNSUPPORTED = 3  # This machine cannot do what was asked.
INCONCLUSIVE = 4  # What was asked could not be tested.
CRASHED = 70  # This is a bug in gracelab. The number is EX_SOFTWARE in sysexits.h.
INTERRUPTED = 130  # A shell reports a death by SIGINT as 128 + 2.
CLOSED_PIPE = 141  # A shell reports a death by SIGPIPE as 128 + 13.
