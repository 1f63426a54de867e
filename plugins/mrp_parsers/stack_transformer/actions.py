"""The actions, and the subgraphs that they create.

`str(action)` is a key in saved lemma counts, and the structs are saved as arrays in field order.
"""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from msgspec import Struct, json

from mrp_parsers.common.labels import NameValuePair
from mrp_suite.graph import Edge, Node
from mrp_suite.graph.transforms.templates import CopyRule, get_template_sources

_LEMMA_PLACEHOLDER = str(CopyRule("lemma", "lower"))
# The two copy actions are PRED with these placeholders.
_COPY_ACTION_NAMES = {_LEMMA_PLACEHOLDER: "COPY_LEMMA", f"{_LEMMA_PLACEHOLDER}-01": "COPY_SENSE01"}


class ActionType(StrEnum):
    """The actions of Fernandez Astudillo et al. (2020). LA and RA are left arc and right arc."""

    SHIFT = "SHIFT"
    REDUCE = "REDUCE"
    SWAP = "SWAP"
    MERGE = "MERGE"
    CLOSE = "CLOSE"
    PRED = "PRED"
    ENTITY = "ENTITY"
    DEPENDENT = "DEPENDENT"
    LA = "LA"
    RA = "RA"


class Label(Struct, frozen=True, array_like=True):
    """A node's label and properties, or an edge's label and attributes."""

    text: str | None
    pairs: tuple[NameValuePair, ...] = ()

    @classmethod
    def from_values(cls, text: str | None, names: list[str], values: list[Any]) -> Label:
        """Build a label, JSON-encoding `values`."""
        return cls(text, tuple(zip(names, (json.encode(value).decode() for value in values), strict=True)))

    @classmethod
    def from_node(cls, node: Node) -> Label:
        """Return the concept of `node`."""
        return cls.from_values(node.label, node.properties, node.values)

    @classmethod
    def from_edge(cls, edge: Edge) -> Label:
        """Return the role of `edge`."""
        return cls.from_values(edge.label, edge.attributes, edge.values)

    @property
    def names(self) -> list[str]:
        """The names of its properties or attributes."""
        return [name for name, _ in self.pairs]

    @property
    def values(self) -> list[Any]:
        """The decoded values of its properties or attributes."""
        return [json.decode(value) for _, value in self.pairs]

    @property
    def copy_sources(self) -> set[str]:
        """The token fields that its placeholders copy."""
        templates = [text for text in (self.text, *self.values) if isinstance(text, str)]
        return {source for template in templates for source in get_template_sources(template)}

    def __str__(self) -> str:
        return (self.text or "") + "".join(f" :{name} {value}" for name, value in self.pairs)


class Branch(Struct, frozen=True, array_like=True):
    """An edge within a subgraph and the subtree below it. An inverted edge points toward the root."""

    role: Label
    subgraph: Subgraph
    is_inverted: bool = False

    def __str__(self) -> str:
        return f":{self.role}{'-of' * self.is_inverted} ({self.subgraph})"


class Subgraph(Struct, frozen=True, array_like=True):
    """A tree of nodes that one action creates. Only its root can receive more edges."""

    concept: Label
    branches: tuple[Branch, ...] = ()

    def iter_concepts(self) -> Iterator[Label]:
        """Yield all concepts in preorder."""
        yield self.concept
        for branch in self.branches:
            yield from branch.subgraph.iter_concepts()

    @property
    def has_placeholder(self) -> bool:
        """Whether any of its concepts copies from a token."""
        return any(concept.copy_sources for concept in self.iter_concepts())

    def __str__(self) -> str:
        return " ".join(map(str, (self.concept, *self.branches)))


class Action(Struct, frozen=True, array_like=True):
    """LA and RA have a role, PRED and ENTITY a subgraph, and DEPENDENT has either both or a constant."""

    type: ActionType
    role: Label | None = None
    subgraph: Subgraph | None = None
    #: A property for the current node.
    constant: NameValuePair | None = None

    def __str__(self) -> str:
        parts = [str(part) for part in self.constant or (self.role, self.subgraph) if part is not None]
        arguments = ", ".join(parts)
        if self.type is ActionType.PRED and arguments in _COPY_ACTION_NAMES:
            return _COPY_ACTION_NAMES[arguments]
        return f"{self.type}({arguments})" if parts else self.type.value


#: The actions without arguments come first, so that their ids are the same in every model.
UNLABELED_ACTIONS = tuple(
    map(Action, (ActionType.SHIFT, ActionType.REDUCE, ActionType.SWAP, ActionType.MERGE, ActionType.CLOSE))
)
SHIFT, REDUCE, SWAP, MERGE, CLOSE = range(len(UNLABELED_ACTIONS))
