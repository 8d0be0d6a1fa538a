"""A signal lab on real threads: `subject` is the process, `bench` drives and watches it, `agreement` compares."""
