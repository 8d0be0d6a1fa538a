"""Files and values as people write them. Scenarios, labs and levels are all read with these."""
