"""The clause format of the Parallel Meaning Bank."""
