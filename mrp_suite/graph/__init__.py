"""The graph model, and the constraints, transforms and repair that frameworks are built from."""

from mrp_suite.graph.model import Anchor, Edge, Flavor, Graph, Node, Token

__all__ = ["Anchor", "Edge", "Flavor", "Graph", "Node", "Token"]
