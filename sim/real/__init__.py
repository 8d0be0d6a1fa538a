"""The same plan, played on real processes. Linux only."""
