"""Word aligners, which link the words of a sentence to those of its translation."""
