"""The `given` aligner, which completes existing alignments from the graphs' file or an MRP overlay."""

import logging
from collections.abc import Sequence

from mrp_alignment.concepts.base import build_states, complete_alignments
from mrp_alignment.concepts.em import CombinedAligner, EmSettings
from mrp_alignment.concepts.overlay import apply_overlays
from mrp_suite.errors import DataError
from mrp_suite.graph import Graph, Token
from mrp_suite.text.alignment_state import AlignmentState

logger = logging.getLogger(__name__)


class GivenSettings(EmSettings, frozen=True):
    """The settings of the `given` aligner."""

    #: The path of an MRP overlay. If None, the graphs' anchors are used.
    overlay: str | None = None


class GivenAligner(CombinedAligner):
    """Keeps existing alignments, extended to whole tokens, and applies `CombinedAligner` to other nodes."""

    settings_type = GivenSettings
    settings: GivenSettings
    reads_given_alignments = True

    def align(self, graphs: Sequence[Graph], sentences: Sequence[Sequence[Token]]) -> list[Graph]:
        """Return anchored copies of `graphs`.

        Raises:
            DataError: No graph has an alignment, or the overlay does not match the graphs.
        """
        if self.settings.overlay is not None:
            graphs = apply_overlays(self.settings.overlay, graphs, sentences)
        states = build_states(graphs, sentences)
        for state in states:
            state.initialize_from_anchors()
        _check_coverage(states)
        if any(len(concept.token_indices) > 1 for state in states for concept in state):
            self._select_head_tokens(states, build_states(graphs, sentences))
        self.align_concepts(states)
        return complete_alignments(states)

    def _select_head_tokens(
        self, states: Sequence[AlignmentState], predicted_states: Sequence[AlignmentState]
    ) -> None:
        """Choose the head of each span, such as `a bucket`, by aligning the empty `predicted_states`."""
        self.align_concepts(predicted_states)
        complete_alignments(predicted_states)
        for state, predicted_state in zip(states, predicted_states, strict=True):
            for concept, predicted in zip(state, predicted_state, strict=True):
                head = [index for index in predicted.token_indices[:1] if index in concept.token_indices]
                concept.token_indices = head + sorted(set(concept.token_indices) - set(head))


def _check_coverage(states: Sequence[AlignmentState]) -> None:
    nodes = [concept for state in states for concept in state.nodes.values()]
    if nodes and not any(state.get_aligned_indices() for state in states):
        raise DataError(
            "the aligner 'given' found no alignments: the graphs need ~e.N markers, ::alignments lines, "
            "anchors or an overlay"
        )
    aligned_count = sum(bool(node.token_indices) for node in nodes)
    logger.info(f"{aligned_count} of {len(nodes)} nodes are aligned in the input")
