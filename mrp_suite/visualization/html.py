"""The viewer's data and assets, and a self-contained HTML page of them, which makes no network request."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any, Literal

import msgspec

from mrp_suite.graph import Graph
from mrp_suite.graph.model import get_failure_reason
from mrp_suite.visualization.diff import Panel, SentenceView, build_views
from mrp_suite.visualization.drawing import MARGIN, draw_figure
from mrp_suite.visualization.figure import Figure, format_confidence
from mrp_suite.visualization.svg import serialize_drawings
from mrp_suite.visualization.text import sanitize_text

_SCRIPT_NAMES = ("dom", "search", "url_state", "saving", "panel", "highlighting", "graph_view", "viewer")


def read_asset(name: Literal["viewer.js", "viewer.css"]) -> str:
    """Return the viewer's style sheet, or its script, whose only global is `mountViewer`."""
    if name == "viewer.css":
        return _read_asset_file(name)
    source = "\n".join(_read_asset_file(f"{script_name}.js") for script_name in _SCRIPT_NAMES)
    return f'"use strict";\n{{\n{source}\nglobalThis.mountViewer = mountViewer;\n}}\n'


def serialize_graphs(graphs: Iterable[Graph]) -> list[dict[str, Any]]:
    """Lay out `graphs`, and return the JSON-compatible argument of the viewer's `setViews`.

    Raises:
        DataError: A graph is an overlay or is malformed.
    """
    return list(map(_serialize_view, build_views(graphs)))


def render_html(views: Iterable[SentenceView], title: str) -> str:
    """Render a page that lists `views` in order."""
    style, script = read_asset("viewer.css"), read_asset("viewer.js") + _read_asset_file("page.js")
    # With "<" escaped, no text can close the script element that contains the data.
    data = msgspec.json.encode(list(map(_serialize_view, views))).decode().replace("<", r"\u003c")
    return Template(_read_asset_file("page.html")).substitute(
        title=escape(sanitize_text(title)),
        style=style,
        style_digest=_compute_digest(style),
        script=script,
        script_digest=_compute_digest(script),
        data=data,
    )


def _read_asset_file(name: str) -> str:
    return files("mrp_suite.visualization.assets").joinpath(name).read_text("utf-8")


def _compute_digest(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()


def _serialize_view(view: SentenceView) -> dict[str, Any]:
    graph = view.graph
    return {
        "id": graph.id,
        "group": " ".join(filter(None, [graph.framework, graph.language])),
        "number": view.graph_index + 1,
        "score": view.counts and view.counts.to_dict(),
        "confidence": format_confidence(view.panels[-1].graph),
        "panels": list(map(_serialize_panel, view.panels, view.build_figures(), strict=True)),
    }


def _serialize_panel(panel: Panel, figure: Figure) -> dict[str, Any]:
    graph, drawing = panel.graph, draw_figure(figure)
    _, top, _, _ = drawing.bounds
    return {
        "side": panel.side,
        "text": graph.input or "",
        "failure": get_failure_reason(graph),
        "colorKey": figure.color_key and {"text": figure.color_key.text, "color": figure.color_key.color},
        "svg": serialize_drawings([drawing]) if graph.nodes else None,
        # The part of the document below its caption, which only a saved file shows.
        "viewBox": [0, -top - MARGIN, drawing.graph_width + 2 * MARGIN, drawing.graph_height + 2 * MARGIN],
        "nodeTerms": [
            _list_search_terms([node.label, *node.values], node.properties) for node in graph.nodes
        ],
        "edgeTerms": [_list_search_terms([], [edge.label, *edge.attributes]) for edge in graph.edges],
    }


def _list_search_terms(labels: Iterable[object], roles: Iterable[str | None]) -> list[str]:
    """Return the strings by which a search finds a node or an edge. Each of `roles` starts with a colon."""
    terms = [
        *(str(label) for label in labels if label is not None),
        *(f":{role.removeprefix(':')}" for role in roles if role),
    ]
    return list(map(sanitize_text, terms))
