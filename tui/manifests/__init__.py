"""The output of `gracelab import`: `printing` writes the drafted scenario as commented TOML."""
