"""The trace: the only result of a run, whoever produced it."""
