"""Commands and screens. They show what `sim` has worked out, and decide nothing."""
