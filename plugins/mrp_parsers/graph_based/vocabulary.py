"""The graph-based parser's vocabulary, and the conversion between graphs and vocabulary indices."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from msgspec import Struct, json

from mrp_parsers.common.labels import NameValuePair, encode_pairs
from mrp_parsers.common.lemma_prior import LemmaCounts, Occurrence, count_by_lemma, merge_lemma_counts
from mrp_parsers.common.token_features import TokenVocabulary
from mrp_parsers.graph_based.assignment import ROOT_POSITION, NodeClass, assign_nodes_to_tokens
from mrp_parsers.graph_based.settings import GraphBasedSettings
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.neural.parser import Example

#: The (label, attributes) of all parallel edges from one node to another, which form one output class.
type EdgeLabelSet = tuple[tuple[str | None, tuple[NameValuePair, ...]], ...]

# Indices into `Vocabulary.lemma_counts`.
FIRST_NODE_COUNTS, LATER_NODE_COUNTS, PROPERTY_COUNTS, EDGE_COUNTS = range(4)


def group_parallel_edges(graph: Graph) -> dict[tuple[int, int], EdgeLabelSet]:
    """Return the label set of each (source, target) pair that has an edge."""
    groups = defaultdict(set)
    for edge in graph.edges:
        groups[edge.source, edge.target].add((edge.label, tuple(encode_pairs(edge.attributes, edge.values))))
    return {endpoints: tuple(sorted(labels, key=repr)) for endpoints, labels in groups.items()}


class Vocabulary(Struct):
    """Input token features, output classes in descending order of frequency, and training statistics."""

    tokens: TokenVocabulary
    node_classes: list[NodeClass]
    properties: list[NameValuePair]
    edge_label_sets: list[EdgeLabelSet]
    max_nodes_per_token: int
    max_anchors: int
    #: Counts of a token's first node class, its later node classes, its nodes' properties and, with
    #: `edge_lexicon`, its nodes' outgoing edge label sets.
    lemma_counts: list[LemmaCounts]

    @classmethod
    def from_examples(cls, examples: Sequence[Example], settings: GraphBasedSettings) -> Vocabulary:
        """Build the vocabulary of training examples."""
        node_classes: Counter[NodeClass] = Counter()
        properties: Counter[NameValuePair] = Counter()
        edge_label_sets: Counter[EdgeLabelSet] = Counter()
        occurrences: list[list[Occurrence]] = [[] for _ in range(EDGE_COUNTS + 1)]
        max_nodes_per_token = max_anchors = 1
        for graph, tokens in examples:
            outgoing = defaultdict(list)
            for (source, _), label_set in group_parallel_edges(graph).items():
                outgoing[source].append(label_set)
                edge_label_sets[label_set] += 1
            node_counts: Counter[int] = Counter()
            assigned_nodes = assign_nodes_to_tokens(graph, tokens, settings.head_labels)
            for node, position, node_class, extra_positions in assigned_nodes:
                pairs = encode_pairs(node.properties, node.values)
                node_classes[node_class] += 1
                properties.update(pairs)
                if position != ROOT_POSITION:
                    lemma = tokens[position - 1].lemma
                    table_index = LATER_NODE_COUNTS if node_counts[position] else FIRST_NODE_COUNTS
                    occurrences[table_index].append((lemma, str(node_class), 1))
                    occurrences[PROPERTY_COUNTS].extend((lemma, "=".join(pair), 1) for pair in pairs)
                    occurrences[EDGE_COUNTS].extend(
                        (lemma, str(label_set), 1) for label_set in dict.fromkeys(outgoing[node.id])
                    )
                node_counts[position] += 1
                max_nodes_per_token = max(max_nodes_per_token, node_counts[position])
                max_anchors = max(max_anchors, len(extra_positions) + 1)
        return cls(
            TokenVocabulary.from_sentences([tokens for _, tokens in examples]),
            [node_class for node_class, _ in node_classes.most_common()],
            [pair for pair, _ in properties.most_common()],
            [label_set for label_set, _ in edge_label_sets.most_common()],
            max_nodes_per_token,
            max_anchors,
            list(map(count_by_lemma, occurrences if settings.edge_lexicon else occurrences[:EDGE_COUNTS])),
        )

    def merge_with(self, other: Vocabulary) -> Vocabulary:
        """Return the union of both vocabularies."""
        table_pairs = zip_longest(self.lemma_counts, other.lemma_counts)
        return Vocabulary(
            self.tokens.merge_with(other.tokens),
            list(dict.fromkeys(self.node_classes + other.node_classes)),
            list(dict.fromkeys(self.properties + other.properties)),
            list(dict.fromkeys(self.edge_label_sets + other.edge_label_sets)),
            max(self.max_nodes_per_token, other.max_nodes_per_token),
            max(self.max_anchors, other.max_anchors),
            [merge_lemma_counts(old or {}, new or {}) for old, new in table_pairs],
        )


class IndexedGraph(NamedTuple):
    """A graph as vocabulary indices. Nodes are indexed from 0 in decoding order."""

    token_positions: list[int]
    class_ids: list[int]
    #: (node index, token position) for each anchor other than a node's head token.
    anchors: list[tuple[int, int]]
    #: (node index, property id).
    properties: list[tuple[int, int]]
    #: (source index, target index, label set id).
    edges: list[tuple[int, int, int]]
    tops: list[int]


class GraphIndexer:
    """Converts between `Graph` and `IndexedGraph`."""

    def __init__(self, vocabulary: Vocabulary, head_labels: Sequence[str]) -> None:
        self.vocabulary, self.head_labels = vocabulary, head_labels
        self.class_to_id = {node_class: index for index, node_class in enumerate(vocabulary.node_classes)}
        self.property_to_id = {pair: index for index, pair in enumerate(vocabulary.properties)}
        self.label_set_to_id = {labels: index for index, labels in enumerate(vocabulary.edge_label_sets)}

    def encode_graph(self, graph: Graph, tokens: Sequence[Token]) -> IndexedGraph:
        """Index a graph whose labels are all in the vocabulary. A node keeps one value per property."""
        nodes = assign_nodes_to_tokens(graph, tokens, self.head_labels)
        id_to_index = {assigned.node.id: index for index, assigned in enumerate(nodes)}
        return IndexedGraph(
            [assigned.token_position for assigned in nodes],
            [self.class_to_id[assigned.node_class] for assigned in nodes],
            [
                (index, position)
                for index, assigned in enumerate(nodes)
                for position in assigned.extra_positions
            ],
            [
                (index, self.property_to_id[pair])
                for index, assigned in enumerate(nodes)
                for pair in dict(encode_pairs(assigned.node.properties, assigned.node.values)).items()
            ],
            [
                (id_to_index[source], id_to_index[target], self.label_set_to_id[label_set])
                for (source, target), label_set in group_parallel_edges(graph).items()
            ],
            [id_to_index[top] for top in graph.tops],
        )

    def decode_graph(self, indexed: IndexedGraph, tokens: Sequence[Token]) -> Graph:
        """Invert `encode_graph`."""
        vocabulary = self.vocabulary
        nodes: list[Node] = []
        for position, class_id in zip(indexed.token_positions, indexed.class_ids, strict=True):
            label, is_anchored, _ = vocabulary.node_classes[class_id]
            anchors = [tokens[position - 1].anchor] if is_anchored else []
            nodes.append(Node(len(nodes), label, anchors=anchors))
        for index, position in sorted(indexed.anchors):
            nodes[index].anchors.append(tokens[position - 1].anchor)
        for index, property_id in indexed.properties:
            name, value = vocabulary.properties[property_id]
            nodes[index].properties.append(name)
            nodes[index].values.append(json.decode(value))
        edges = []
        for source, target, label_set_id in indexed.edges:
            for label, pairs in vocabulary.edge_label_sets[label_set_id]:
                names, values = [name for name, _ in pairs], [json.decode(value) for _, value in pairs]
                edges.append(Edge(source, target, label, None, names, values))
        return Graph("", tops=list(indexed.tops), nodes=nodes, edges=edges)
