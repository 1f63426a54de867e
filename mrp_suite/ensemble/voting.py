"""Majority votes on the nodes and edges of one graph, the pivot, by graphs that are mapped to it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.scoring.tuples import NormalizedEdge, merge_anchor_spans, normalize_edges

#: Two node clusters in ascending order. A cluster is the set of nodes that the voters regard as the same.
type _ClusterPair = tuple[int, int]
#: One voter's edges between two clusters, by their normalized form.
type _EdgeSet = dict[NormalizedEdge, Edge]


class Ballot:
    """The votes on a pivot graph. Ties go to the pivot, and then to the earlier voter.

    Args:
        graphs: The voters; the first is the pivot.
        mappings: For each voter but the pivot, a mapping from its node indices to the pivot's.
    """

    def __init__(self, graphs: Sequence[Graph], mappings: Sequence[Mapping[int, int]]) -> None:
        self.pivot, self.voter_count = graphs[0], len(graphs)
        self.node_votes: dict[int, list[Node]] = defaultdict(list)
        self.edge_votes: dict[_ClusterPair, list[_EdgeSet]] = defaultdict(list)
        self.top_votes: list[tuple[int, ...]] = []
        self._new_clusters: dict[Hashable, int] = {}
        self.pivot_clusters = set(range(len(self.pivot.nodes)))
        identity = {index: index for index in self.pivot_clusters}
        self.pivot_edges = self._add_voter(self.pivot, identity)
        for graph, mapping in zip(graphs[1:], mappings, strict=True):
            self._add_voter(graph, mapping)

    def _add_voter(self, graph: Graph, mapping: Mapping[int, int]) -> dict[_ClusterPair, _EdgeSet]:
        clusters: list[int] = []
        occurrences: Counter[Hashable] = Counter()
        for index, node in enumerate(graph.nodes):
            if (cluster := mapping.get(index)) is None:
                # Nodes that the pivot lacks are identified by their content.
                content = node.label, self._get_anchor_key(node)
                occurrences[content] += 1
                new_cluster = len(self.pivot.nodes) + len(self._new_clusters)
                cluster = self._new_clusters.setdefault((content, occurrences[content]), new_cluster)
            clusters.append(cluster)
            self.node_votes[cluster].append(node)
        id_to_cluster = {node.id: cluster for node, cluster in zip(graph.nodes, clusters, strict=True)}
        self.top_votes.append(tuple(sorted(id_to_cluster[top] for top in graph.tops)))
        edge_sets: dict[_ClusterPair, _EdgeSet] = defaultdict(dict)
        for edge, normalized in zip(graph.edges, normalize_edges(graph), strict=True):
            source, target = clusters[normalized.source], clusters[normalized.target]
            edge_set = edge_sets[min(source, target), max(source, target)]
            edge_set[normalized._replace(source=source, target=target)] = replace(
                edge,
                source=id_to_cluster[edge.source],
                target=id_to_cluster[edge.target],
                id=None,
                extra=None,
            )
        for pair, edge_set in edge_sets.items():
            self.edge_votes[pair].append(edge_set)
        return edge_sets

    def _get_anchor_key(self, node: Node) -> Hashable:
        return tuple(merge_anchor_spans(node.anchors, self.pivot.input))

    def _has_majority(self, vote_count: int, pivot_agrees: bool) -> bool:
        return 2 * vote_count + pivot_agrees > self.voter_count

    def _elect_node(self, cluster: int) -> Node:
        votes = self.node_votes[cluster]
        # Properties are elected together, so that the parts of two names cannot mix.
        owner = _find_plurality(
            votes, lambda node: frozenset(zip(node.properties, map(str, node.values), strict=True))
        )
        label = _find_plurality(votes, lambda node: node.label).label
        anchors = _find_plurality(votes, self._get_anchor_key).anchors
        return replace(owner.copy(), id=cluster, label=label, anchors=anchors[:], extra=None)

    def build_graph(self, is_valid: Callable[[Graph], bool]) -> Graph | None:
        """Return the pivot with as many of the majority's changes as `is_valid` accepts.

        All changes are tried together, because some are valid only in combination. If that fails, they are
        tried one node at a time. The result is None if not even the pivot's structure is accepted.
        """
        nodes = {cluster: self._elect_node(cluster) for cluster in self.node_votes}
        elected_clusters = {
            cluster
            for cluster, votes in self.node_votes.items()
            if self._has_majority(len(votes), cluster in self.pivot_clusters)
        }
        elected_edges = {
            pair: _find_plurality(votes, frozenset)
            for pair, votes in self.edge_votes.items()
            if self._has_majority(len(votes), pair in self.pivot_edges)
        }

        def assemble(
            clusters: set[int], edges: Mapping[_ClusterPair, _EdgeSet], tops: Iterable[int]
        ) -> Graph:
            ids = {cluster: index for index, cluster in enumerate(sorted(clusters))}
            return replace(
                self.pivot,
                tops=[ids[top] for top in tops if top in ids],
                nodes=[replace(nodes[cluster], id=node_id) for cluster, node_id in ids.items()],
                edges=[
                    replace(edge, source=ids[edge.source], target=ids[edge.target])
                    for pair, edge_set in edges.items()
                    if clusters.issuperset(pair)
                    for edge in edge_set.values()
                ],
            )

        if is_valid(
            graph := assemble(elected_clusters, elected_edges, _find_plurality(self.top_votes, tuple))
        ):
            return graph
        clusters, edges, tops = self.pivot_clusters, dict(self.pivot_edges), self.top_votes[0]
        best_graph = graph if is_valid(graph := assemble(clusters, edges, tops)) else None
        for cluster, pairs in self._iter_changes(elected_clusters, elected_edges):
            new_clusters = clusters | {cluster} if cluster in elected_clusters else clusters - {cluster}
            new_edges = edges | {pair: elected_edges.get(pair, {}) for pair in pairs}
            if is_valid(graph := assemble(new_clusters, new_edges, tops)):
                best_graph, clusters, edges = graph, new_clusters, new_edges
        return best_graph

    def _iter_changes(
        self, elected_clusters: set[int], elected_edges: Mapping[_ClusterPair, _EdgeSet]
    ) -> Iterator[tuple[int, list[_ClusterPair]]]:
        """Yield each cluster that the vote changes, with the pairs of it whose edges change."""
        changed_pairs: dict[int, list[_ClusterPair]] = defaultdict(list)
        for pair in dict.fromkeys(chain(self.pivot_edges, elected_edges)):
            if self.pivot_edges.get(pair, {}).keys() != elected_edges.get(pair, {}).keys():
                for cluster in set(pair):
                    changed_pairs[cluster].append(pair)
        for cluster in sorted(changed_pairs.keys() | (elected_clusters ^ self.pivot_clusters)):
            yield cluster, changed_pairs[cluster]


def _find_plurality[T](votes: Sequence[T], get_key: Callable[[T], Hashable]) -> T:
    """Return the first vote with the most frequent key."""
    keys = list(map(get_key, votes))
    return votes[keys.index(Counter(keys).most_common(1)[0][0])]
