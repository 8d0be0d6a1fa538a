"""Endless questions. A family draws a case and words it; the model's run of that case is the answer."""
