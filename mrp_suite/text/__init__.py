"""Tokenization, tagging and companion data, and the aligner and projector interfaces."""
