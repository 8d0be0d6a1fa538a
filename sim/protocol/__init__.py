"""The rules that the model and the real processes share. No I/O and no clock."""
