"""From Kubernetes manifests and Dockerfiles to a scenario. Their text is only read: nothing in it is run."""
