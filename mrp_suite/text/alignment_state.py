"""The mutable state of aligning one graph: its concepts and the tokens assigned to them so far."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mrp_suite.graph import Graph, Token
from mrp_suite.graph.anchors import covered_tokens, get_token_anchors
from mrp_suite.text.cue_lexicon import CueLexicon


class Relation(NamedTuple):
    """An entry in a concept's adjacency list."""

    role: str
    neighbor: Concept
    is_outgoing: bool


@dataclass(eq=False, slots=True)
class Concept:
    """The unit of alignment: a node, or the constant value of one of its properties."""

    label: str
    #: The key in translation tables and in the cue lexicon.
    symbol: str
    #: The words of the label, for lexical matching. Empty if the label is abstract.
    label_words: tuple[str, ...] = ()
    relations: list[Relation] = field(default_factory=list, repr=False)
    #: The concepts whose head token it inherits if it stays unaligned, in order of preference.
    fallback_concepts: list[Concept] = field(default_factory=list, repr=False)
    #: If true, cue words and EM do not apply: without a lexical match, it inherits a fallback's token.
    prefers_fallback: bool = False
    #: The aligned tokens: the head token first, then the others in text order.
    token_indices: list[int] = field(default_factory=list)

    def get_targets(self, *roles: str) -> list[Concept]:
        """Return the targets of outgoing relations with one of `roles` (by default, with any role)."""
        return [
            neighbor
            for role, neighbor, is_outgoing in self.relations
            if is_outgoing and (not roles or role in roles)
        ]

    def get_sources(self, *roles: str) -> list[Concept]:
        """Return the sources of incoming relations with one of `roles` (by default, with any role)."""
        return [
            neighbor
            for role, neighbor, is_outgoing in self.relations
            if not is_outgoing and (not roles or role in roles)
        ]

    def resolve_head_index(self) -> int | None:
        """Return the index of the head token, inherited from a fallback concept if necessary."""
        concept = self.find_aligned_concept()
        return concept.token_indices[0] if concept else None

    def find_aligned_concept(self) -> Concept | None:
        """Return this concept if it is aligned, else the first aligned fallback concept, depth first."""
        stack, visited = [self], set()
        while stack:
            concept = stack.pop()
            if concept.token_indices:
                return concept
            if concept not in visited:
                visited.add(concept)
                stack.extend(reversed(concept.fallback_concepts))
        return None

    def set_preferred_fallbacks(self, concepts: Sequence[Concept]) -> None:
        """Set `fallback_concepts` and `prefers_fallback`, unless already set or `concepts` is empty."""
        if concepts and not self.prefers_fallback:
            self.fallback_concepts, self.prefers_fallback = list(concepts), True


def add_relation(source: Concept, role: str, target: Concept) -> None:
    """Add a relation to the adjacency lists of both `source` and `target`."""
    source.relations.append(Relation(role, target, True))
    target.relations.append(Relation(role, source, False))


@dataclass(eq=False)
class AlignmentState:
    """A partial alignment of one graph. Iteration yields each node's concept, then its constants."""

    graph: Graph
    tokens: Sequence[Token]
    #: The cue words of the graph's language.
    cues: CueLexicon
    #: By node id.
    nodes: dict[int, Concept]
    #: By node id, parallel to the node's properties.
    constants: dict[int, list[Concept]]

    def __iter__(self) -> Iterator[Concept]:
        for node_id, concept in self.nodes.items():
            yield concept
            yield from self.constants[node_id]

    def get_aligned_indices(self) -> set[int]:
        """Return the indices of the tokens that are aligned to any concept."""
        return {index for concept in self for index in concept.token_indices}

    def initialize_from_anchors(self) -> None:
        """Align each concept to the tokens that overlap its anchors in `graph`."""
        for node in self.graph.nodes:
            self.nodes[node.id].token_indices = covered_tokens(node.anchors, self.tokens)
            for constant, anchors in zip(self.constants[node.id], node.anchorings, strict=False):
                constant.token_indices = covered_tokens(anchors, self.tokens)

    def build_anchored_graph(self) -> Graph:
        """Return a copy of `graph` with the aligned tokens as anchors."""
        graph = self.graph.copy()
        for node in graph.nodes:
            node.anchors = get_token_anchors(self.nodes[node.id].token_indices, self.tokens)
            node.anchorings = [
                get_token_anchors(constant.token_indices, self.tokens) for constant in self.constants[node.id]
            ]
        return graph
