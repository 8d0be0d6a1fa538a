"""Reading measured durations from a file, such as a column of a spreadsheet or of a log.

A wrong guess here would silently give wrong durations, so a file that can be read in two ways is refused. Start with
`samples`. It uses `columns` to find the cells, `cells` to read the numbers in them, and `garbling` to notice text that
was decoded wrongly.
"""
