"""A probe's report: in print, as JSON and as JUnit XML."""
