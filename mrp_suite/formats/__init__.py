"""File formats: the plugin base class, the framework-neutral formats, and `read` and `write`."""

from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions
from mrp_suite.formats.io import dumps, loads, read, read_with_locations, write

__all__ = ["DroppedCounts", "Format", "ReadOptions", "dumps", "loads", "read", "read_with_locations", "write"]
