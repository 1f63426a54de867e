"""The pipeline of the built-in concept aligners: build states, align concepts, complete the alignment."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name

from mrp_alignment.cues import load_cue_lexicon
from mrp_suite.errors import UsageError
from mrp_suite.graph import Graph, Token
from mrp_suite.graph.framework import find_framework
from mrp_suite.text.aligner import Aligner
from mrp_suite.text.alignment_rules import AlignmentRules
from mrp_suite.text.alignment_state import AlignmentState


class ConceptAligner(Aligner):
    """An aligner that works on `AlignmentState`s and applies each framework's `AlignmentRules`."""

    def align(self, graphs: Sequence[Graph], sentences: Sequence[Sequence[Token]]) -> list[Graph]:
        """Return anchored copies of `graphs`. Every node gets a token, unless its sentence is empty."""
        states = build_states(graphs, sentences)
        self.align_concepts(states)
        return complete_alignments(states)

    @abstractmethod
    def align_concepts(self, states: Sequence[AlignmentState]) -> None:
        """Set `token_indices` on each concept for which there is direct evidence."""


def build_states(graphs: Sequence[Graph], sentences: Sequence[Sequence[Token]]) -> list[AlignmentState]:
    """Return an initial state for each graph and its tokens."""
    rules = _load_rules(graphs)
    return [
        rules[graph.framework].build_state(graph, tokens, load_cue_lexicon(graph.language))
        for graph, tokens in zip(graphs, sentences, strict=True)
    ]


def complete_alignments(states: Sequence[AlignmentState]) -> list[Graph]:
    """Propagate tokens to the unaligned nodes of `states`, in place, and return the anchored graphs."""
    rules = _load_rules(state.graph for state in states)
    for state in states:
        rules[state.graph.framework].propagate_alignments(state)
        _inherit_from_neighbors(state)
    return [state.build_anchored_graph() for state in states]


def _load_rules(graphs: Iterable[Graph]) -> dict[str | None, AlignmentRules]:
    """Return the alignment rules of each framework that occurs in `graphs`."""
    rules = {}
    for name in {graph.framework for graph in graphs}:
        import_path = find_framework(name).alignment_rules
        try:
            rules_type = resolve_name(import_path) if import_path else AlignmentRules
        except (ImportError, AttributeError, ValueError) as error:
            raise UsageError(
                f"cannot load alignment_rules {import_path!r} of the framework {name!r}: {error}"
            ) from error
        rules[name] = rules_type()
    return rules


def _inherit_from_neighbors(state: AlignmentState) -> None:
    """Align each unaligned node to the head token of the nearest aligned one, preferring dependents."""
    if not (tokens := state.tokens):
        return
    unaligned = [concept for concept in state.nodes.values() if not concept.token_indices]
    while unaligned:
        head_indices = {
            concept: next((other.token_indices[0] for other in neighbors if other.token_indices), None)
            for concept in unaligned
            for neighbors in [(*concept.fallback_concepts, *concept.get_targets(), *concept.get_sources())]
        }
        if all(index is None for index in head_indices.values()):
            # The whole component is unaligned. Seed it with the longest free token, likely a content word.
            aligned_indices = state.get_aligned_indices()
            head_indices[unaligned[0]] = max(
                range(len(tokens)), key=lambda index: (index not in aligned_indices, len(tokens[index].form))
            )
        for concept, index in head_indices.items():
            concept.token_indices = [] if index is None else [index]
        unaligned = [concept for concept in unaligned if not concept.token_indices]
