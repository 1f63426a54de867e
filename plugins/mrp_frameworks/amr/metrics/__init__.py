"""Smatch, with its breakdown and its error analysis."""
