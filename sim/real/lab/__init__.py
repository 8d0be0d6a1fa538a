"""The signal lab on real threads.

Start with `bench`, which takes a lab's steps on the process in `subject` and watches its threads through `tasks`.
`agreement` compares the result with the model's.
"""
