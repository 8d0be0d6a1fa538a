"""`gracelab drill`. Start with `screen`, which shows a `quiz`. `worksheet` puts the same questions on paper."""
