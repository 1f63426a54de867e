"""Layered graph layout: layer assignment, crossing minimization and coordinate assignment."""

from mrp_suite.visualization.layout.layers import EdgeRoute, Vertex
from mrp_suite.visualization.layout.sugiyama import Layout, compute_layout

__all__ = ["EdgeRoute", "Layout", "Vertex", "compute_layout"]
