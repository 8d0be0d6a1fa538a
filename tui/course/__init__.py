"""The course, on screen and in print.

Start with `map`, the list from which levels are opened, and `level_screen`, the frame of every level. `walkthrough`,
`challenge` and `diagnosis` fill that frame, and `run_panes` draws a level's run. The drill and the mock interview have
folders of their own. `printing` and `marking` need no screen.
"""
