"""A mock interview: a case with hidden facts, the candidate's design, seven proofs and a score.

Start with `case`, which draws the facts, and `interview`, which follows one candidate through them. `proofs` tests the
design on the model, `scoring` gives the marks, and `model_answer` words what a strong candidate would say.
"""
