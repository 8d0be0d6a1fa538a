"""The model: one pod on SimPy. `pod.py` puts the parts together."""
