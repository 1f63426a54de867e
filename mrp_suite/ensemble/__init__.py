"""Merging the outputs of several parsers by voting."""

from mrp_suite.ensemble.merging import merge_files, merge_graphs, merge_systems

__all__ = ["merge_files", "merge_graphs", "merge_systems"]
