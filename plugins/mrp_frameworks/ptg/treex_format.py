"""Treex files with tectogrammatical trees."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from mrp_frameworks.ptg.tectogrammar import add_tree, build_parent_map, get_list_items
from mrp_suite.errors import DataError, Location
from mrp_suite.formats.anchoring import anchor_or_join_tokens
from mrp_suite.formats.base import Format, ReadOptions, attach_location
from mrp_suite.formats.xml_stream import iter_elements
from mrp_suite.graph import Anchor, Flavor, Graph
from mrp_suite.utils.files import PathLike, get_display_name
from mrp_suite.utils.languages import get_mrp_language_code


class TreexFormat(Format):
    """An XML document with one bundle per sentence, in which each language has a zone of trees."""

    suffixes = (".treex",)
    signature_pattern = r"(?:<\?xml[^>]*>\s*)?<treex_document\b"

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield a PTG graph for each zone that has a tectogrammatical tree."""
        location = Location(get_display_name(path))
        for position, bundle in enumerate(iter_elements(path, _is_bundle, "Treex bundle"), 1):
            for zone in bundle.findall("zones/zone") or get_list_items(bundle.find("zones")):
                language, selector = zone.get("language", "und"), zone.get("selector")
                graph_id = f"{bundle.get('id', position)}-{language}" + (f"_{selector}" if selector else "")
                if (tree := zone.find("trees/t_tree")) is None:
                    options.losses["zones without a tectogrammatical tree"] += 1
                    continue
                graph = Graph(graph_id, Flavor.ANCHORED, "ptg", 1.1, language=get_mrp_language_code(language))
                with attach_location(location, graph_id):
                    text = options.texts.get(graph_id, zone.findtext("sentence"))
                    graph.input, word_anchors = _anchor_words(zone, text)
                    add_tree(graph, tree, word_anchors)
                options.losses["trees of other layers, such as a-trees"] += len(zone.findall("trees/*")) - 1
                yield graph, location


def _is_bundle(element: Element) -> bool:
    return element.tag in ("LM", "bundles") and element.find("zones") is not None


def _anchor_words(zone: Element, text: str | None) -> tuple[str, dict[str, Anchor]]:
    """Return the sentence, and the span of each node of the analytical tree by its PML id."""
    if (tree := zone.find("trees/a_tree")) is None:
        raise DataError("the zone has no analytical tree (<a_tree>), which supplies the words")
    words = list(build_parent_map(tree))
    text, anchors = anchor_or_join_tokens([word.findtext("form", "") for word in words], text)
    return text, {word.get("id", ""): anchor for word, anchor in zip(words, anchors, strict=True)}
