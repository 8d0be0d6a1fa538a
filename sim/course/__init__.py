"""Levels, drills and the mock interview. The model is the judge: no answer is stored where it can be computed."""
