import pytest

from mrp_suite.errors import DataError
from mrp_suite.formats import read
from support.formats import get_anchored_strings, parse_text

# Model-labelled.
CLAUSES = """%%% bin/boxer --input out/p01/d0002/de.parse.tags
b1 REF x1            % New~York [0...8]
b1 PRESUPPOSITION b2 % New~York [0...8]
b1 entity "n.01" x1  %
b1 city "n.01" x1    % New~York [0...8]
b1 Name x1 "5%"      % % [9...10]
b2 NEGATION b3       % nie [11...14]
b3 Unit x1 "5%"
% . [14...15]
"""


def get_triples(graph):
    labels = {node.id: node.label or f"box {node.id}" for node in graph.nodes}
    return {(labels[edge.source], edge.label, labels[edge.target]) for edge in graph.edges}


def test_clauses_become_a_graph(tmp_path):
    (graph,), dropped_counts = parse_text(tmp_path, "dev.txt", CLAUSES, keep_all=False)
    assert (graph.id, graph.language, graph.input, graph.tops) == ("p01/d0002", "deu", "New York % nie.", [2])
    assert get_triples(graph) == {
        ("box 0", "in", "city.n.01"),
        ("box 0", "PRESUPPOSITION", "box 2"),
        ("box 2", "NEGATION", "box 3"),
        ("box 3", "in", "Unit"),
        *(
            (source, None, target)
            for role in ("Name", "Unit")
            for source, target in (("city.n.01", role), (role, '"5%"'))
        ),
    }
    assert not any(element.anchors for element in (*graph.nodes, *graph.edges))
    assert dropped_counts == {"alignments": 5, "further concepts of one referent": 1}


def test_alignments_option_sets_anchors(tmp_path):
    (graph,), _ = parse_text(tmp_path, "dev.txt", CLAUSES, alignments=True)
    anchored_strings = {
        node.label: get_anchored_strings(graph, node.anchors) for node in graph.nodes if node.anchors
    }
    assert anchored_strings == {"city.n.01": ["New York"], "Name": ["%"]}


def test_raw_file_has_one_text_per_document(tmp_path):
    (tmp_path / "dev.txt.raw").write_text("First.\nSecond.\n")
    assert [graph.input for graph in parse_text(tmp_path, "dev.txt", f"{CLAUSES}\n{CLAUSES}")[0]] == [
        "First.",
        "Second.",
    ]
    assert len(list(read(tmp_path))) == 2
    with pytest.raises(DataError, match="2 texts for 1 documents"):
        parse_text(tmp_path, "dev.txt", CLAUSES)
    with pytest.raises(DataError, match="no text for document 3"):
        parse_text(tmp_path, "dev.txt", f"{CLAUSES}\n" * 3)


def test_release_has_one_directory_per_document(tmp_path):
    (directory := tmp_path / "p07" / "d0123").mkdir(parents=True)
    (directory / "en.drs.clf").write_text(CLAUSES.partition("\n")[2])
    (directory / "en.raw").write_text("Two\nlines.\n")
    (graph,) = read(tmp_path)
    assert (graph.id, graph.language, graph.input) == ("p07/d0123", "eng", "Two\nlines.")


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("b1 REF", "three or four parts, not 2"),
        ('b1 IMP b2 "now"', "IMP relates boxes"),
        ("b1 city x1", "city is not a concept"),
    ],
)
def test_invalid_clause_error_has_line_number(tmp_path, clause, message):
    with pytest.raises(DataError, match=f"a.clf:10: .*{message}"):
        parse_text(tmp_path, "a.clf", CLAUSES + clause)


def test_additional_concepts_and_alignments_are_stored_in_extra(tmp_path):
    (graph,), dropped_counts = parse_text(tmp_path, "dev.txt", CLAUSES)
    expected = {"concepts": ["entity.n.01"], "alignments": [{"from": 0, "to": 8}]}
    assert (graph.nodes[1].label, graph.nodes[1].extra, dropped_counts) == (
        "city.n.01",
        {"pmb": expected},
        {},
    )


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        *(
            (f"b0 {name} b1 b2", {("box 2", name, "box 3"), ("box 3", name, "box 0")})
            for name in ("IMP", "DIS", "DUP")
        ),
        (
            "b0 CONTRAST b1 b2",
            {("box 2", "DRS", "box 3"), ("box 2", "DRS", "box 0"), ("box 3", "CONTRAST", "box 0")},
        ),
        (
            "b0 REF p1\nb0 PRP p1 b2",
            {("box 2", "in", "box 3"), ("box 3", None, "PRP"), ("PRP", None, "box 0")},
        ),
    ],
)
def test_release_2_operators_become_edges(tmp_path, clause, expected):
    (graph,), _ = parse_text(tmp_path, "a.clf", f'b2 rain "v.01" e1\n{clause}')
    assert (get_triples(graph), graph.tops) == ({("box 0", "in", "rain.v.01"), *expected}, [2])


def test_unmarked_presupposition_is_not_the_top(tmp_path):
    clauses = 'b1 owl "n.01" x1\nb0 REF t1\nb0 NOT b2\nb2 nap "v.01" e1\nb2 Agent e1 x1\nb2 Time e1 t1'
    (graph,), _ = parse_text(tmp_path, "a.clf", clauses)
    assert graph.tops == [edge.source for edge in graph.edges if edge.label == "NOT"]
