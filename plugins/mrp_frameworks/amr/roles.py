"""Inverse AMR roles, such as `ARG0-of`, and their normalization."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mrp_suite.graph import Edge, Graph, Token
from mrp_suite.graph.algorithms import build_successor_map, find_reachable_nodes
from mrp_suite.graph.editing import reverse_edge
from mrp_suite.graph.framework import Transform

INVERSE_SUFFIX = "-of"


@dataclass(frozen=True, eq=False)
class RoleConvention:
    """A definition of which roles are inverses; MRP and the AMR scorers each have their own."""

    #: The normal form of each inverse role that does not end in `-of`.
    irregular_inverses: Mapping[str, str]
    #: Whether a role that ends in `-of` is nevertheless not an inverse.
    is_base_role: Callable[[str], bool]


MRP_CONVENTION = RoleConvention(
    {"mod": "domain"}, lambda role: role.startswith("prep-") and not role.endswith("-of-of")
)
SMATCH_CONVENTION = RoleConvention(
    {"mod": "domain", "consist": "consist-of"},
    lambda role: role in ("consist-of", "prep-on-behalf-of", "prep-out-of"),
)
#: The convention of the scripts of Damonte, Cohen and Satta (2017).
BREAKDOWN_CONVENTION = RoleConvention({}, lambda role: False)


@lru_cache(maxsize=4096)
def get_normal_role(role: str, convention: RoleConvention = MRP_CONVENTION) -> str | None:
    """Return the role of which `role` is the inverse (MRP's field `normal`), or None if there is none.

    >>> [get_normal_role(role) for role in ("ARG0-of", "mod", "prep-on-behalf-of", "ARG0")]
    ['ARG0', 'domain', None, None]
    """
    if role.endswith(INVERSE_SUFFIX) and not convention.is_base_role(role):
        return role.removesuffix(INVERSE_SUFFIX)
    return convention.irregular_inverses.get(role)


@lru_cache(maxsize=4096)
def normalize_role(role: str, convention: RoleConvention = MRP_CONVENTION) -> tuple[str, bool]:
    """Undo every inversion of `role`.

    Returns:
        The normal role, and whether an edge must be reversed to have that role.

    >>> normalize_role("consist-of"), normalize_role("consist-of", SMATCH_CONVENTION)
    (('consist', True), ('consist-of', False))
    """
    is_reversed = False
    while (normal_role := get_normal_role(role, convention)) is not None:
        role, is_reversed = normal_role, not is_reversed
    return role, is_reversed


def invert_role(normal_role: str) -> str:
    """Return the inverse of `normal_role` as AMR annotators write it."""
    return "mod" if normal_role == "domain" else normal_role + INVERSE_SUFFIX


class NormalizeRoles(Transform):
    """Gives each edge its normal direction; decoding inverts edges until the top reaches every node."""

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        for edge in graph.edges:
            while normal_role := edge.normal or get_normal_role(edge.label or ""):
                reverse_edge(edge, normal_role)
                edge.normal = None

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        for edge in graph.edges:
            if edge.label == "consist":  # MRP's normal form of `consist-of`, which is not an AMR role
                _invert_edge(edge)
        while graph.tops:
            successors = build_successor_map(graph.edges)
            reachable_ids = set(find_reachable_nodes(graph.tops[0], successors))
            cut_edges = [
                edge
                for edge in graph.edges
                if edge.target in reachable_ids and edge.source not in reachable_ids
            ]
            if not cut_edges:
                break
            # The source with the most descendants makes the most nodes reachable.
            _invert_edge(max(cut_edges, key=lambda edge: len(find_reachable_nodes(edge.source, successors))))


def _invert_edge(edge: Edge) -> None:
    edge.normal = edge.label
    reverse_edge(edge, invert_role(str(edge.label)))
