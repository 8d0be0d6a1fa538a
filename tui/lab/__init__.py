"""The signal lab, on screen and in print.

Start with `screen`, which is made of `panels` and `threads`. `printing` prints a lab, and both use `words` and `marks`.
"""
