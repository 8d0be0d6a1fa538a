"""Reading files and values as people write them. Scenarios, labs and levels are all read with this package.

A value has two forms. It is *written* in a file or on the command line, as in "1m30s", and it is *held* in a struct, as
in 90,000,000 microseconds. Start with `values`, whose classes turn one form into the other, and `tables`, which does
that for a whole struct. `names` forgives slips in spelling, `files` reads and writes the files, and `ledger` keeps a
command from overwriting its own input.
"""
