"""Whole screens and dialogs. The styles of each stand beside it, in a `.tcss` file."""
