"""Cross-lingual parsing: training parsers for other languages on graphs projected onto translations."""
