"""Drafting a scenario from Kubernetes manifests and Dockerfiles. Their text is only read, and nothing in it is run.

Start with `draft`, which puts the scenario together. `documents`, `workloads` and `pods` lead from YAML to one
container, and `dockerfile` reads its image. `entrypoints` and `hooks` judge its commands with the help of `shell`.
"""
