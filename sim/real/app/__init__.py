"""The service that runs inside the container. `python -m sim.real.app` starts it."""
