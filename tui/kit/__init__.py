"""What the features share: the app, styled lines, widgets, the playhead, and the one way to run long work.

The kit imports no feature. An import contract in `pyproject.toml` holds it to that.
"""
