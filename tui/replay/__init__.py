"""The parts of the replay screen. All of them draw what one Playhead points at."""
