"""The drill: an endless supply of multiple-choice questions.

A family of questions is a function that draws a random case and words it. The answer is read from the model's run of
that case. Start with `question`, which has the tools for that, and `families`, which lists the families and deals them.
The families themselves are in `signals`, `delivery`, `timing` and `work`.
"""
