"""Search for the one-to-one node mapping under which two graphs share the most tuples."""

from mrp_suite.scoring.matcher.search import MatchResult, Restriction, check_node_counts, find_best_mapping

__all__ = ["MatchResult", "Restriction", "check_node_counts", "find_best_mapping"]
