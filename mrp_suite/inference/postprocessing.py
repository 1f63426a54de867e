"""Conversion of a parser's output into a graph of its framework."""

from datetime import date

from msgspec.structs import replace

from mrp_suite.graph import Flavor, Graph
from mrp_suite.graph.confidence import Calibration, finalize_confidence, set_confidence
from mrp_suite.graph.editing import clear_anchors
from mrp_suite.graph.framework import Framework
from mrp_suite.text.sentences import Sentence


def postprocess_graph(
    framework: Framework,
    encoded_graph: Graph,
    sentence: Sentence,
    alignments: bool = False,
    confidence: bool = False,
    calibration: Calibration | None = None,
    *,
    is_gold: bool = False,
) -> Graph:
    """Invert the framework's transforms, repair the graph and set its MRP header.

    Args:
        framework: Supplies the transforms and constraints.
        encoded_graph: The parser's output.
        sentence: Supplies the id, text, language and tokens.
        alignments: If true, keep the anchors of an unanchored (flavor 2) graph.
        confidence: If true, carry the probabilities of `encoded_graph` over to the result.
        calibration: Applied to those probabilities.
        is_gold: If true, `encoded_graph` encodes a gold graph, so the framework's rules are not enforced.

    Returns:
        A graph that satisfies the framework's hard constraints.
    """
    graph = replace(
        encoded_graph,
        id=sentence.id,
        flavor=framework.flavor,
        framework=framework.name,
        version=1.1,
        time=date.today().isoformat(),
        language=sentence.language,
        input=sentence.text,
    )
    if confidence:
        set_confidence(graph, 0.0)  # enables `propagate_confidence`
    graph = framework.decode(graph, sentence.tokens)
    if not is_gold:
        framework.enforce_rules(graph, sentence.tokens)
    if confidence:
        finalize_confidence(graph, calibration)
    if framework.flavor == Flavor.UNANCHORED and not alignments:
        clear_anchors(graph)
    return graph
