"""Prague Tectogrammatical Graphs."""
