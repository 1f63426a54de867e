"""Abstract Meaning Representation."""
