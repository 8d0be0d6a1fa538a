"""Reading a probe's trace. A user's server tells nothing of itself, so only clients and the kernel are witnesses."""
