"""`mrp show` as DOT and SVG, and the SVG representation for Jupyter."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

from mrp_suite import Anchor, Edge, Graph, Node, read, write
from mrp_suite.visualization.figure import ERROR_COLORS, build_figure
from support.tiny_models import get_sample_path
from support.visualization import MARKUP, build_markup_graph, find_svg_texts, load_sample_graphs


@pytest.fixture(autouse=True)
def _change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def find_svg_elements(svg, kind):
    return fromstring(svg).findall(f".//*[@class='{kind}']")


def test_every_node_and_edge_is_drawn(mrp, tmp_path):
    write(graphs := load_sample_graphs()[::4], "all.mrp")
    mrp("show", "all.mrp", "-o", "all.svg")
    svg = (tmp_path / "all.svg").read_bytes()
    assert len(find_svg_elements(svg, "node")) == sum(len(graph.nodes) for graph in graphs)
    assert len(find_svg_elements(svg, "edge")) == sum(len(graph.edges) for graph in graphs)
    dot = mrp("show", "all.mrp").stdout
    assert dot.count(" -> ") == len(find_svg_elements(svg, "edge"))
    assert dot == mrp("convert", "all.mrp", "--to", "dot").stdout


def test_markup_is_escaped_in_svg():
    assert {MARKUP, f"{MARKUP} {MARKUP}", f"🦉 owl {MARKUP}", "猫\ufffd"} <= set(
        find_svg_texts(build_markup_graph()._repr_svg_())
    )


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz's dot")
def test_markup_is_escaped_in_dot(mrp):
    write([build_markup_graph()], "graph.mrp")
    dot = mrp("show", "graph.mrp", "--gold", "graph.mrp").stdout.encode()
    process = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, check=True)
    first_svg = process.stdout[: process.stdout.index(b"</svg>")] + b"</svg>"
    assert (
        find_svg_texts(first_svg).count(MARKUP) == find_svg_texts(first_svg).count(f"{MARKUP} {MARKUP}") == 2
    )


def test_missing_and_surplus_elements_are_colored(mrp):
    def build_graph(label, value, span, top, *edges):
        nodes = [Node(5, "see"), Node(6, label, ["num", "def"], [value, "+"], anchors=[Anchor(*span)])]
        return Graph("1", input="owls hoot", tops=[top], nodes=[*nodes, Node(7, "i")], edges=list(edges))

    remote = {"attributes": ["remote"], "values": [True]}
    write(
        [
            build_graph(
                "owl", "PL", (0, 4), 5, Edge(5, 6, "ARG1"), Edge(5, 7, "ARG0", **remote), Edge(7, 6, "poss")
            )
        ],
        "g.mrp",
    )
    # An inverted edge is the same edge.
    write([build_graph("hawk", "sg", (5, 9), 7, Edge(6, 5, "ARG1-of", "ARG1"), Edge(5, 7, "ARG0"))], "s.mrp")
    svg = mrp("show", "s.mrp", "--gold", "g.mrp", "--to", "svg").stdout
    assert set(find_svg_texts(svg, ERROR_COLORS["missing"])) == {
        "blue: missing from the system graph",
        "top",
        "owl",
        "num PL",
        "owls",
        "remote",
        "poss",
    }
    assert set(find_svg_texts(svg, ERROR_COLORS["surplus"])) == {
        "red: not in the gold graph",
        "top",
        "hawk",
        "num sg",
        "hoot",
    }
    assert (
        f'<font color="{ERROR_COLORS["surplus"]}">hawk</font>'
        in mrp("show", "s.mrp", "--gold", "g.mrp").stdout
    )


def test_views_are_sorted_by_f1_and_unpaired_graphs_are_reported(mrp):
    system = load_sample_graphs()[:8]
    system[2].nodes[0].label, system[5].id = "wrong", "other"
    write(system, "system.mrp")
    result = mrp("show", "system.mrp", "--gold", get_sample_path("amr", "dev"), "--to", "svg", "--limit", 3)
    titles = [text.split(" · ") for text in find_svg_texts(result.stdout) if "F1" in text]
    assert [title[0] for title in titles] == ["dev-06", "dev-03", "dev-01"]
    assert (titles[0][-1], titles[2][-1]) == ("F1 0.000", "F1 1.000")
    assert "1 system graph(s) have no gold graph" in result.stderr and "Drew 3 of 8" in result.stderr


def test_aligner_adds_anchors_to_unanchored_nodes(mrp):
    svg = mrp(
        "show", get_sample_path("amr", "dev"), "--id", "dev-01", "--aligner", "rules", "--to", "svg"
    ).stdout
    assert [node.get("data-anchors") for node in find_svg_elements(svg, "node")] == ["9:15", "4:8", "18:21"]


def test_invalid_input_is_an_error_and_writes_no_file(mrp, tmp_path):
    path = get_sample_path("amr", "dev")
    assert "no graph has the id absent" in mrp("show", path, "--id", "absent", status=1).stderr
    assert "end it in .html, .svg, .pdf" in mrp("show", path, "-o", "out.png", status=2).stderr
    assert "no graph to draw" in mrp("show", "-", input="", status=1).stderr
    write([Graph("1", framework="alignment", nodes=[Node(0)])], "overlay.mrp")
    assert "is an overlay" in mrp("show", "overlay.mrp", "-o", "out.html", status=1).stderr
    assert "also an input" in mrp("show", "overlay.mrp", "--to", "svg", "-o", "overlay.mrp", status=2).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["overlay.mrp"]


def test_diff_has_a_color_key_even_without_captions(mrp):
    write([Graph("graph-1", input="Owls hoot.", nodes=[Node(0, "owl")])], "graph.mrp")
    for output_format in ("svg", "dot", "tikz"):
        arguments = ("show", "graph.mrp", "--gold", "graph.mrp", "--to", output_format)
        assert "Owls hoot." in mrp(*arguments).stdout
        output = mrp(*arguments, "--no-captions").stdout
        assert "missing from the system graph" in output and "not in the gold graph" in output
        assert "Owls hoot." not in output and "F1 1.000" not in output


@pytest.mark.parametrize("framework", ["amr", "drg", "eds", "ptg", "ucca"])
def test_confidence_is_drawn_with_and_without_gold(mrp, framework):
    graph = next(read(gold_path := get_sample_path(framework, "dev")))
    graph.extra = {"confidence": 0.25}
    for element in (*graph.nodes, *graph.edges):
        element.extra = {"confidence": 0.5 if isinstance(element, Node) else 0.75}
    write([graph], "system.mrp")
    for gold_arguments in ([], ["--gold", gold_path, "--id", graph.id]):
        texts = find_svg_texts(mrp("show", "system.mrp", *gold_arguments, "--to", "svg").stdout)
        assert (texts.count("p=0.50"), texts.count("p=0.75")) == (len(graph.nodes), len(graph.edges))
        assert sum(text.endswith(" · p=0.25") for text in texts) == 1


def test_unlabeled_node_covers_words_below_member_edges_but_not_remote_edges():
    def build_flagged_edge(source, target, flag):
        return Edge(source, target, attributes=[flag], values=[True])

    nodes = [Node(0), Node(1), *(Node(index, "w", anchors=[Anchor(index, index + 1)]) for index in (2, 3, 4))]
    edges = [Edge(0, 1), Edge(0, 2), build_flagged_edge(1, 2, "remote"), build_flagged_edge(1, 3, "member")]
    for tops in ([0], []):
        figure = build_figure(Graph("1", tops=tops, nodes=nodes, edges=[*edges, Edge(3, 4)]))
        assert [[anchor.start for anchor in node.anchors] for node in figure.nodes[:2]] == [[2, 3, 4], [3, 4]]


def write_penman_file(name, invalid_index):
    graphs = [f"(x / concept-{index})" for index in range(4)]
    graphs[invalid_index] = '(x / name :op1 ")'
    Path(name).write_text("\n\n".join(graphs))


def read_page_views(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_skip_invalid_reports_malformed_graphs_and_keeps_graph_numbers(mrp):
    write_penman_file("graphs.amr", invalid_index=1)
    assert "graphs.amr:3" in mrp("show", "graphs.amr", status=1).stderr
    result = mrp("show", "graphs.amr", "--skip-invalid", "--to", "html")
    assert "Skipped graphs.amr:3" in result.stderr
    assert [view["number"] for view in read_page_views(result.stdout)] == [1, 3, 4]
    page = mrp("show", "graphs.amr", "--skip-invalid", "--id", "4", "--to", "html").stdout
    assert [view["number"] for view in read_page_views(page)] == [4]


def test_skip_invalid_does_not_shift_pairs_of_graphs_without_ids(mrp):
    write_penman_file("gold.amr", invalid_index=0)
    write_penman_file("system.amr", invalid_index=2)
    page = mrp("show", "system.amr", "--gold", "gold.amr", "--skip-invalid", "--to", "html").stdout
    assert [(view["number"], view["score"]["f"]) for view in read_page_views(page)] == [(2, 1), (4, 1)]


def test_repr_svg_is_none_for_empty_or_malformed_graph():
    assert Graph("1", input="No nodes")._repr_svg_() is None
    assert Graph("1", nodes=[Node(0)], edges=[Edge(0, 9)])._repr_svg_() is None
