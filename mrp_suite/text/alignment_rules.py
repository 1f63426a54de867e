"""The base class of a framework's alignment rules, which `Framework.alignment_rules` names."""

import re
from collections.abc import Sequence

from mrp_suite.graph import Graph, Token
from mrp_suite.text.alignment_state import AlignmentState, Concept, add_relation
from mrp_suite.text.cue_lexicon import CueLexicon

# The sense number of `teach-01`, or the part of speech and sense number of `teach.v.01`.
_SENSE_SUFFIX = re.compile(r"(?<=.)(-\d\d+|\.[a-z]\.\d+)$")
_WORD_SEPARATOR = re.compile(r"[\s_~]+|(?<=\w)-(?=\w)")


def split_label(label: str) -> tuple[str, ...]:
    """Split a constant, or a label without its sense suffix, into case-folded words.

    >>> split_label('"New~York"')
    ('new', 'york')
    """
    return tuple(word for word in _WORD_SEPARATOR.split(label.strip('"').casefold()) if word)


class AlignmentRules:
    """The framework-independent rules. A subclass adds the conventions of one framework."""

    def build_state(self, graph: Graph, tokens: Sequence[Token], cues: CueLexicon) -> AlignmentState:
        """Return the initial state for `graph`, in which no concept is aligned."""
        nodes: dict[int, Concept] = {}
        constants: dict[int, list[Concept]] = {}
        for node in graph.nodes:
            label = node.label or ""
            nodes[node.id] = Concept(label, label, split_label(_SENSE_SUFFIX.sub("", label)))
            constants[node.id] = []
            for name, value in zip(node.properties, map(str, node.values), strict=True):
                constant = Concept(value, f"{name.lower()}={value}", split_label(value))
                add_relation(nodes[node.id], name.lower(), constant)
                constants[node.id].append(constant)
        state = AlignmentState(graph, tokens, cues, nodes, constants)
        self.add_relations(state)
        self.configure_concepts(state)
        return state

    def add_relations(self, state: AlignmentState) -> None:
        """Relate the concepts whose tokens tend to be close: by default, the endpoints of each edge."""
        for edge in state.graph.edges:
            source, target = state.nodes[edge.source], state.nodes[edge.target]
            if edge.normal:
                add_relation(target, edge.normal.lower(), source)
            else:
                add_relation(source, (edge.label or "").lower(), target)

    def configure_concepts(self, state: AlignmentState) -> None:
        """Set `symbol`, `label_words`, `fallback_concepts` and `prefers_fallback` before the aligner runs."""

    def propagate_alignments(self, state: AlignmentState) -> None:
        """Derive the tokens of unaligned concepts from the aligned ones, after the aligner has run."""
        inherit_from_fallbacks(state)


def inherit_from_fallbacks(state: AlignmentState) -> None:
    """Align each unaligned concept to the head token of its first aligned fallback concept."""
    for concept in state:
        if not concept.token_indices and (head_index := concept.resolve_head_index()) is not None:
            concept.token_indices = [head_index]
