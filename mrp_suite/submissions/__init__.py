"""Validation and merging of system outputs into a submission for the shared task."""
