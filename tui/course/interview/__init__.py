"""`gracelab interview`: a screen for each stage of the interview, and the sheets that it prints.

`start` lists the stages in order, and `stage` is their base class. The stages are in `asking`, `designing`, `talking`
and `report`.
"""
