"""The vocabulary of node labels, edge labels, properties and attributes."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum

from msgspec import Struct, json

from mrp_suite.graph import Graph


class ClassifierType(IntEnum):
    """The classifier that scores a state's next action. Member names are keys in saved weights."""

    TRANSITION = 0
    LABEL = 1
    PROPERTY = 2
    ATTRIBUTE = 3


#: A name and its JSON-encoded value, which is hashable and distinguishes `1`, `"1"` and `true`.
type NameValuePair = tuple[str, str]


def encode_pairs(names: Iterable[str], values: Iterable[object]) -> list[NameValuePair]:
    """Return the distinct properties of a node, or attributes of an edge, in sorted order."""
    return sorted({(name, json.encode(value).decode()) for name, value in zip(names, values, strict=True)})


class LabelVocabulary(Struct):
    """Everything that a model can output. Node labels and properties are in descending order of frequency."""

    edge_labels: list[str | None]
    node_labels: list[str]
    properties: list[NameValuePair]
    attributes: list[NameValuePair]
    #: The 99.9th percentile of the number of nodes that share a head token.
    max_nodes_per_token: int

    @classmethod
    def from_graphs(cls, graphs: Iterable[Graph]) -> LabelVocabulary:
        """Build the vocabulary of encoded training graphs."""
        edge_labels: set[str | None] = set()
        attributes: set[NameValuePair] = set()
        node_labels: Counter[str] = Counter()
        properties: Counter[NameValuePair] = Counter()
        node_counts = [1]
        for graph in graphs:
            node_counts += Counter(node.anchors[0] for node in graph.nodes if node.anchors).values()
            for node in graph.nodes:
                if node.label is not None:
                    node_labels[node.label] += 1
                properties.update(encode_pairs(node.properties, node.values))
            for edge in graph.edges:
                edge_labels.add(edge.label)
                attributes.update(encode_pairs(edge.attributes, edge.values))
        return cls(
            _sort_labels(edge_labels),
            [label for label, _ in node_labels.most_common()],
            [pair for pair, _ in properties.most_common()],
            sorted(attributes),
            sorted(node_counts, reverse=True)[len(node_counts) // 1000],
        )

    def merge_with(self, other: LabelVocabulary) -> LabelVocabulary:
        """Return the union of both vocabularies."""
        return LabelVocabulary(
            _sort_labels({*self.edge_labels, *other.edge_labels}),
            list(dict.fromkeys(self.node_labels + other.node_labels)),
            list(dict.fromkeys(self.properties + other.properties)),
            sorted({*self.attributes, *other.attributes}),
            max(self.max_nodes_per_token, other.max_nodes_per_token),
        )


def _sort_labels(labels: Iterable[str | None]) -> list[str | None]:
    return sorted(labels, key=lambda label: (label is not None, label))
