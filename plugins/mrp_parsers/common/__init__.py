"""Components that several parsers share."""
