"""The built-in frameworks, each with its native format and its own metric."""
