"""The replay, and its form for a projector.

`viewer.py` moves through a trace, and `screen.py` adds the ways to change it and run it again. Every other module is
one part of the screen, and draws what the one Playhead points at.
"""
