"""Scenarios: how a pod is set up and what its code does. They state causes, never outcomes.

Start with `schema`, which has every key. `loading` reads a file over its base, `settings` changes a scenario by dotted
keys, `limits` checks it as a whole, and `writing` turns it back into TOML. `latency` reads measured durations from a
file, and `manifests` drafts a scenario from Kubernetes files.
"""
