"""Formatting anchors as ISI's inline alignment markers, `~e.N`."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from mrp_frameworks.amr.penman.metadata import AMR, has_token_field, locate_tokens
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts
from mrp_suite.formats.anchoring import find_overlapping_spans, find_word_spans
from mrp_suite.graph import Anchor, Flavor, Graph


class MarkerFormatter:
    """Converts the anchors of one graph to token indices.

    The tokens are those of the metadata, unless an anchor splits one of them.

    Attributes:
        uses_lnk_spans: Whether node anchors are part of the graph, and so are written as `:lnk` spans.
        has_anchors: Whether the graph has any anchor that is written as a marker.
        new_tok_field: The `::tok` value to which the markers refer; None if the metadata has their tokens.
    """

    def __init__(self, graph: Graph, metadata: Mapping[str, str], dropped_counts: DroppedCounts) -> None:
        self._dropped_counts = dropped_counts
        self._token_spans: list[Anchor] = []
        is_anchored = graph.flavor in (Flavor.BILEXICAL, Flavor.ANCHORED)
        self.uses_lnk_spans = is_anchored and graph.framework not in (None, AMR)
        self.new_tok_field: str | None = None
        anchors, text = list(self._iter_anchors(graph)), graph.input or ""
        self.has_anchors = bool(anchors)
        if not anchors:
            return
        if has_token_field(metadata):
            with suppress(DataError):
                self._token_spans = locate_tokens(metadata, text, graph.language)
        starts, ends = {span.start for span in self._token_spans}, {span.end for span in self._token_spans}
        if not all(anchor.start in starts and anchor.end in ends for anchor in anchors):
            self._token_spans = find_word_spans(text, anchors)
            self.new_tok_field = " ".join(text[span.start : span.end] for span in self._token_spans)

    def format_marker(self, anchors: list[Anchor]) -> str:
        """Return the marker for the anchors of a node, edge or constant; an empty string if it has none."""
        if not anchors:
            return ""
        indices = [str(index) for index in find_overlapping_spans(self._token_spans, anchors)]
        self._dropped_counts["anchors that cover no word"] += not indices
        return f"~e.{','.join(indices)}" if indices else ""

    def _iter_anchors(self, graph: Graph) -> Iterator[Anchor]:
        for node in graph.nodes:
            for anchors in ([] if self.uses_lnk_spans else node.anchors, *node.anchorings):
                yield from anchors
        for edge in graph.edges:
            yield from edge.anchors
