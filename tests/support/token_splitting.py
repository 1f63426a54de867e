"""A German UCCA corpus whose anchors split compounds."""

from mrp_suite.graph import Anchor, Edge, Graph, Node

# A bar marks a split.
_SENTENCES = [
    "Der Meeres|grund ist tief",
    "Die Meeres|tiefe ist groß",
    "Die Meeres|küste war fern",
    "Das Meeres|wasser ist kalt",
    "Die Meeres|fläche ist weit",
    "Das Meeres|leuchten war hell",
    "Die Meeres|bucht war leer",
    "Die Südsee|küste ist warm",
    "Die Farbe des Meeres ist blau",
]


def _build_flat_graph(index, marked_text):
    """Return a UCCA graph with a leaf for each segment."""
    text = marked_text.replace("|", "")
    graph = Graph(str(index), 1, "ucca", language="deu", input=text, tops=[0], nodes=[Node(0)])
    end = 0
    for node_id, segment in enumerate(marked_text.replace("|", " ").split(), 1):
        start = text.index(segment, end)
        graph.nodes.append(Node(node_id, anchors=[Anchor(start, end := start + len(segment))]))
        graph.edges.append(Edge(0, node_id, "A"))
    return graph


#: Only the last graph has no split.
COMPOUND_GRAPHS = [_build_flat_graph(index, text) for index, text in enumerate(_SENTENCES)]
