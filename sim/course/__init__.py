"""The course: levels, drills and the mock interview.

The model is the judge, so no answer is stored where it can be computed. Start with `level`, which says what a level
file holds, and `opening`, which turns a level into a `walkthrough`, a `challenge` or a `diagnosis`. All three are
judged by `claims`. The other two kinds of practice are in `drill` and `interview`, and `progress` remembers what the
learner has done.
"""
