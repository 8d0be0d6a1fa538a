"""Files of measured durations: `columns` finds the cells, `cells` reads the numbers, `samples` joins the two."""
