"""The transform from character spans to token anchors, with each node's head token first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mrp_suite.graph.anchors import get_anchored_tokens, is_punctuation
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.model import Anchor, Graph, Token
from mrp_suite.graph.transforms.base import Transform


def order_anchors_head_first(head_token: Token, node_tokens: Sequence[Token]) -> list[Anchor]:
    """Return the anchors of an encoded node: that of `head_token`, then the others in text order."""
    return [head_token.anchor, *sorted(token.anchor for token in node_tokens if token is not head_token)]


@dataclass(frozen=True)
class TokenAnchors(Transform):
    """Anchors each node to the tokens that overlap its anchors."""

    #: Which of a node's non-punctuation tokens is its head. `Placeholders` may later select another.
    head_position: Literal["first", "last"] = "first"

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Replace each node's anchors by one anchor per token, head first."""
        head_index = 0 if self.head_position == "first" else -1
        for node in graph.nodes:
            node_tokens = get_anchored_tokens(node.anchors, tokens)
            candidates = [token for token in node_tokens if not is_punctuation(token)] or node_tokens
            node.anchors = (
                order_anchors_head_first(candidates[head_index], node_tokens) if node_tokens else []
            )

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Sort each node's anchors in text order."""
        for node in graph.nodes:
            node.anchors.sort()

    def constrain(self, constraints: Constraints) -> Constraints:
        """Allow any number of anchors on a node."""
        return replace(constraints.relax_constraints("anchors"), single_anchor=False)
