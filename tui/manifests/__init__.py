"""The scenario that `gracelab import` drafts from manifests, in print."""
