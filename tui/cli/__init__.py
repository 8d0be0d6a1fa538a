"""One module for each command, with a function `command`. None imports Textual until it opens a screen."""
