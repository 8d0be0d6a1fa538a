"""A run as a file for other programs: a slide (`slide.py`), a web page (`page.py`) or a Perfetto trace (`perfetto.py`).

Start with `slide.py`. It shares the layout of the lanes (`drawing.py`) and the templates (`markup.py`) with the page.
"""
