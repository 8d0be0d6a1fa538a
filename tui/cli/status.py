"""The exit statuses of every command. Pipelines act on them, so each has one meaning."""

OK = 0
FAILED = 1  # a check failed, or two runs differ; never a fault of gracelab's own
BAD_INPUT = 2  # also an output that cannot be written
UNSUPPORTED = 3  # this machine cannot do it
INCONCLUSIVE = 4  # what was asked could not be tested
CRASHED = 70  # a bug in gracelab; EX_SOFTWARE in sysexits.h
INTERRUPTED = 130  # 128 + SIGINT, as a shell reports it
CLOSED_PIPE = 141  # 128 + SIGPIPE
