"""`gracelab drill`, on screen and on paper."""
