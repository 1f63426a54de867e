"""The format plugin for UCCA's native XML."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

# Lazy: format detection imports this module for input of any format.
lazy from xml.etree.ElementTree import Element, indent, tostring

from mrp_frameworks.ucca.metadata import EXTRA_KEY
from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions, attach_location
from mrp_suite.graph import Graph
from mrp_suite.utils.files import PathLike, get_display_name
lazy from mrp_frameworks.ucca.xml.reader import build_graph
lazy from mrp_frameworks.ucca.xml.writer import build_passage
lazy from mrp_suite.formats.xml_stream import iter_elements


class UccaXmlFormat(Format):
    """UCCA XML. A passage is a `<root>` element, and a file with several has them in `<passages>`."""

    suffixes = (".xml",)
    signature_pattern = r"(?:<\?xml[^>]*>\s*)?<(?:passages>|root(?:$|\s[^>]*\b(?:passage|annotation)ID\b))"
    unsupported_fields = ("source", "provenance", "targets")
    extra_keys = (EXTRA_KEY,)

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield the graph of each passage, with the file as its location."""
        location = Location(get_display_name(path))
        for passage in iter_elements(path, _is_passage, "UCCA passage (<root passageID=...>)"):
            try:
                with attach_location(location, passage.attrib["passageID"]):
                    graph = build_graph(passage, options)
            except DataError as error:
                options.reject_graph(error)
            else:
                yield graph, location

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write one graph as a `<root>` document, and any other number inside `<passages>`."""
        remaining_graphs = iter(graphs)
        first_graphs = list(islice(remaining_graphs, 2))
        needs_container = len(first_graphs) != 1
        if needs_container:
            stream.write("<passages>\n")
        for graph in chain(first_graphs, remaining_graphs):
            passage = build_passage(graph, dropped_counts)
            indent(passage)
            stream.write(tostring(passage, encoding="unicode") + "\n")
        if needs_container:
            stream.write("</passages>\n")


def _is_passage(element: Element) -> bool:
    return element.tag == "root" and "passageID" in element.attrib
