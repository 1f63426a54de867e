"""The built-in concept aligners, word aligners and projectors."""
