"""A mock interview: a case with hidden facts, the candidate's design, seven proofs and a score."""
