"""A graph-based parser: it predicts the nodes at each token, and then all edges at once."""
