"""Lanes as lines of text, with no Textual in them, so that commands can print them too."""
