"""The transform that makes a graph acyclic."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mrp_suite.graph.algorithms import find_cycle, find_feedback_arc_set, index_nodes_by_id
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.editing import add_property, pop_properties, remove_edges, reverse_edge
from mrp_suite.graph.model import Edge, Graph, Token
from mrp_suite.graph.transforms.base import Transform

# The vocabularies of saved models contain both values.
#: Ends the label of a reversed edge, so that a parser predicts the label and the direction jointly.
REVERSED_SUFFIX = "<turned>"
#: Starts the name of a property that encodes a self-loop.
LOOP_PREFIX = "<loop>"


@dataclass(frozen=True)
class BreakCycles(Transform):
    """Reverses or drops a minimum feedback arc set.

    Reversal cannot remove a self-loop, so a self-loop becomes a property of its node.
    """

    mode: Literal["reverse", "drop"]
    #: Whether an edge may be selected. Another edge is selected only if a cycle has no eligible one.
    is_eligible: Callable[[Edge], bool] = lambda edge: True

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Reverse or drop edges until the graph is acyclic."""
        if not find_cycle(graph.edges):
            return
        costs = [1 if self.is_eligible(edge) else len(graph.edges) for edge in graph.edges]
        feedback_edges = [graph.edges[index] for index in find_feedback_arc_set(graph.edges, costs)]
        if self.mode == "drop":
            remove_edges(graph, feedback_edges)
            return
        nodes = index_nodes_by_id(graph)
        for edge in feedback_edges:
            if edge.source == edge.target:
                serialized_edge = json.dumps([edge.label, edge.attributes, edge.values], ensure_ascii=False)
                add_property(nodes[edge.source], LOOP_PREFIX + serialized_edge, True)
            else:
                reverse_edge(edge, (edge.label or "") + REVERSED_SUFFIX)
        graph.edges = [edge for edge in graph.edges if edge.source != edge.target]

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Restore the reversed edges and the self-loops."""
        for edge in graph.edges:
            if edge.label and edge.label.endswith(REVERSED_SUFFIX):
                reverse_edge(edge, edge.label.removesuffix(REVERSED_SUFFIX) or None)
        for node in graph.nodes:
            for serialized_edge, _ in pop_properties(node, LOOP_PREFIX):
                label, attributes, values = json.loads(serialized_edge)
                graph.edges.append(Edge(node.id, node.id, label, attributes=attributes, values=values))

    def constrain(self, constraints: Constraints) -> Constraints:
        """Forbid self-loops, and allow the labels and properties that `encode` adds."""
        if self.mode == "reverse":
            if constraints.loops:
                constraints = constraints.relax_constraints("properties")
            if labels := constraints.edge_label_set:
                labels |= {label + REVERSED_SUFFIX for label in labels}
            # Reversing one of two antiparallel edges makes them parallel.
            advisory = constraints.advisory | (set() if constraints.multigraph else {"multigraph"})
            constraints = replace(
                constraints.relax_constraints("edge_labels"), edge_label_set=labels, advisory=advisory
            )
        return replace(constraints, loops=False)
