"""Concept aligners, which align graph nodes to tokens."""
