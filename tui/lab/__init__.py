"""The parts of the signal lab's screen, and a lab in print."""
