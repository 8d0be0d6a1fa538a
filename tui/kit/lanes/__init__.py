"""Lanes as lines of text. Only `widget.py` needs Textual, so commands can print lanes too."""
