"""Sweeps and tuned budgets, for the terminal and for files."""
