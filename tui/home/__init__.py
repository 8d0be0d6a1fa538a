"""The screen that bare `gracelab` opens."""
