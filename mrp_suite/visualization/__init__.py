"""Drawing graphs as SVG, PDF, TikZ, DOT and HTML, with their differences from gold, and learning curves."""
