"""Conversion between graphs and the objects of other libraries, and the spaCy component."""
