"""A comparison as lines of text, with no Textual in them. The command prints them, and the screen shows them."""
