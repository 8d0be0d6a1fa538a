"""One run in print (`printing.py`), for `gracelab run` and for a probe that plays a scenario."""
