"""Graphs and SVG queries for the visualization tests."""

from xml.etree.ElementTree import fromstring

from mrp_suite import Anchor, Edge, Graph, Node, read
from support.tiny_models import get_sample_path

FRAMEWORKS = ("amr", "drg", "eds", "ptg", "ucca")
MARKUP = '</script><b id="x">&amp; \\N "$title" ]]>'


def load_sample_graphs():
    """Return the sample dev graphs of all frameworks."""
    return [graph for name in FRAMEWORKS for graph in read(get_sample_path(name, "dev"))]


def build_markup_graph():
    """Build a graph with markup in every field, and a two-unit UTF-16 character before the anchored word."""
    node = Node(0, MARKUP, [MARKUP], [MARKUP], anchors=[Anchor(2, 5)])
    edge = Edge(0, -1, MARKUP, attributes=[MARKUP], values=[MARKUP])
    nodes = [node, Node(-1, "猫\0\n")]
    return Graph(MARKUP, framework=MARKUP, input=f"🦉 owl {MARKUP}", tops=[0], nodes=nodes, edges=[edge])


def find_svg_texts(svg, color=None):
    """Return the contents of the text elements; with `color`, only of those with that fill."""
    elements = fromstring(svg).iterfind(".//{*}text")
    return [element.text for element in elements if color in (None, element.get("fill"))]
