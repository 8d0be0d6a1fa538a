"""Running the model again and again: trying a fix, sweeping a grid, tuning a budget."""
