"""SBN, the Sequence Box Notation of the Parallel Meaning Bank."""
