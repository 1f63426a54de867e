"""Well-formedness rules, which `Constraints` cannot express, and the rule that all frameworks share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from mrp_suite.graph.editing import merge_nodes
from mrp_suite.graph.model import Flavor, Graph, Node, Token

# Gold graphs have pairs of equal nodes on one span, such as two conjunctions.
_MIN_RUN_LENGTH = 3


class Rule:
    """A condition that validation reports as a warning, and that is enforced on a parser's output."""

    def find_violations(self, graph: Graph) -> Iterator[str]:
        """Yield a message for each violation in a structurally valid graph."""
        return iter(())

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Correct a decoded graph, whose nodes still have anchors, in place; return whether it changed."""
        return False


@dataclass(frozen=True)
class NoRepeatedNodes(Rule):
    """No two nodes are equal in label, properties, anchors and edges, and no three in all but their edges."""

    #: Selects the nodes that may repeat if their edges differ, such as quantifiers.
    is_repeatable: Callable[[Node], bool] = lambda node: False

    def find_violations(self, graph: Graph) -> Iterator[str]:
        for first, *repeats in self._find_runs(graph):
            yield f"node {first.id} ({first.label}) is repeated by {len(repeats)} other node(s)"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Merge each run into its first node."""
        node_count = len(graph.nodes)
        while run := next(self._find_runs(graph), None):
            merge_nodes(graph, run[0].id, {node.id for node in run[1:]})
        return len(graph.nodes) < node_count

    def _find_runs(self, graph: Graph) -> Iterator[list[Node]]:
        labeled_nodes = [node for node in graph.nodes if node.label]
        groups = _find_equal_nodes(labeled_nodes, lambda node: node.label)
        for group in groups:
            if len(group) >= _MIN_RUN_LENGTH and not self.is_repeatable(group[0]):
                anchored_nodes = [node for node in group if node.anchors]
                runs = _find_equal_nodes(anchored_nodes, lambda node: (*node.anchors, _get_properties(node)))
                yield from (run for run in runs if len(run) >= _MIN_RUN_LENGTH)
        if graph.flavor != Flavor.UNANCHORED:
            groups = [
                run for group in groups for run in _find_equal_nodes(group, lambda node: (*node.anchors,))
            ]
        links: dict[int, set[Hashable]] = {node.id: set() for group in groups for node in group}
        for edge in graph.edges if links else ():
            if edge.source in links:
                links[edge.source].add((edge.label, edge.target))
            if edge.target in links:
                links[edge.target].add((edge.source, edge.label))
        for group in groups:
            for run in _find_equal_nodes(group, lambda node: frozenset(links[node.id])):
                yield from _find_equal_nodes(run, _get_properties)


def _get_properties(node: Node) -> Hashable:
    return frozenset(zip(node.properties, map(str, node.values), strict=True))


def _find_equal_nodes(nodes: Sequence[Node], get_key: Callable[[Node], Hashable]) -> list[list[Node]]:
    """Return each group of at least two nodes that have the same key."""
    groups = defaultdict(list)
    for node in nodes:
        groups[get_key(node)].append(node)
    return [group for group in groups.values() if len(group) > 1]
