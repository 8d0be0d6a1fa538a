"""Scenarios: how a pod is set up and what its code does. They state causes, never outcomes."""
