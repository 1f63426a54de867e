"""The contents of UCCA XML for which MRP has no field. Graphs, nodes and edges store them in `extra`."""

from typing import Annotated

import msgspec

from mrp_suite.errors import DataError
from mrp_suite.graph import Edge, Graph, Node

EXTRA_KEY = "ucca"
#: The characters that XML 1.0 forbids, as the body of a character class.
INVALID_XML_CHARACTERS = "\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"

type _XmlName = Annotated[str, msgspec.Meta(pattern=r"\A(\{[^{}\s]+\})?[^\W\d][\w.-]*\Z")]
type _XmlText = Annotated[str, msgspec.Meta(pattern=rf"\A[^{INVALID_XML_CHARACTERS}]*\Z")]


class ElementMetadata(msgspec.Struct, omit_defaults=True, kw_only=True):
    """The `<attributes>` and `<extra>` of an element, without the values that the graph determines."""

    attributes: dict[_XmlName, _XmlText] = {}
    extra: dict[_XmlName, _XmlText] = {}


class UnitMetadata(ElementMetadata):
    """The metadata of a unit, stored on its node."""

    #: None if it is the type that `infer_unit_types` returns.
    type: _XmlText | None = None


class TerminalMetadata(ElementMetadata, kw_only=True):
    """The text and the metadata of a terminal."""

    text: _XmlText
    #: None if it is the type that `infer_terminal_type` returns.
    type: _XmlText | None = None


class EdgeMetadata(ElementMetadata):
    """The metadata of one category of an XML edge, stored on its graph edge."""

    #: The XML attributes of `<category>` other than `tag`.
    category: dict[_XmlName, _XmlText] = {}


class LinkageEdge(EdgeMetadata, kw_only=True):
    """One category of an edge from a linkage unit."""

    label: _XmlText
    #: A node id.
    target: int


class Linkage(ElementMetadata):
    """A linkage unit, which relates scenes and their linker and is not a node of the graph."""

    edges: list[LinkageEdge] = []


class PassageMetadata(ElementMetadata):
    """The metadata of a passage, stored on its graph."""

    annotation_id: _XmlText = "0"
    layers: dict[str, ElementMetadata] = {}
    #: All terminals, or none if the graph's input and anchors determine them.
    terminals: list[TerminalMetadata] = []
    linkage: list[Linkage] = []


def store_metadata(element: Graph | Node | Edge, metadata: ElementMetadata) -> None:
    """Set `element.extra`, unless every field of `metadata` has its default value."""
    if fields := msgspec.to_builtins(metadata):
        element.extra = {EXTRA_KEY: fields}


def load_metadata[T: ElementMetadata](element: Graph | Node | Edge, metadata_type: type[T]) -> T:
    """Return the metadata in `element.extra`, or the defaults if there is none.

    Raises:
        DataError: The stored value does not match `metadata_type`.
    """
    if not element.extra or EXTRA_KEY not in element.extra:
        return metadata_type()
    try:
        return msgspec.convert(element.extra[EXTRA_KEY], metadata_type)
    except msgspec.ValidationError as error:
        element_type = type(element).__name__.lower()
        raise DataError(f"invalid {element_type} field {EXTRA_KEY!r}: {error}") from error
