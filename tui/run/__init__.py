"""One run in print, for `gracelab run` and for a probe that plays a scenario."""
