"""`gracelab interview`: a screen for each stage, and the sheets that it prints."""
