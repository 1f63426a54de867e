"""Annotation projection, after Sheth et al. (2021)."""
