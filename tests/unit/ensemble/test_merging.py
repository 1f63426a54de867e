import json
import random

import pytest

import mrp_suite
from mrp_suite.ensemble import merge_graphs, merge_systems
from mrp_suite.errors import DataError, UsageError
from mrp_suite.graph import Graph
from support.frameworks import get_validation_errors
from support.tiny_models import get_sample_path

EXPECTED = "(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b :polarity -))"


def parse_penman(text):
    [graph] = mrp_suite.loads(f"# ::id 1\n# ::snt The boy wants to stay.\n{text}", "amr")
    return graph


def compute_f1(expected, graph):
    return mrp_suite.evaluate([expected], [graph]).f1


@pytest.mark.parametrize(
    "texts",
    [
        (  # a wrong concept, role and property
            "(w / wish-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b :polarity -))",
            "(w / want-01 :ARG2 (b / boy) :ARG1 (g / go-02 :ARG0 b :polarity -))",
            "(w / want-01 :ARG1 (g / go-02 :ARG0 (b / boy :ARG0-of w)))",
        ),
        (  # a missing node, a surplus node and a missing edge
            "(w / want-01 :ARG1 (g / go-02 :polarity -) :time (n / now))",
            "(w / want-01 :ARG0 (b / boy :mod (t / tall)) :ARG1 (g / go-02 :ARG0 b :polarity -))",
            "(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b))",
        ),
    ],
)
def test_majority_corrects_errors_that_no_input_is_free_of(texts):
    graphs, expected = list(map(parse_penman, texts)), parse_penman(EXPECTED)
    assert max(compute_f1(expected, graph) for graph in graphs) < 1
    assert compute_f1(expected, merge_graphs(graphs)) == 1


def test_vote_does_not_repeat_a_core_role():
    # Both the cat and the dog have a plurality for ARG1.
    role_pairs = [("ARG1", "ARG0"), ("ARG1", "ARG2"), ("ARG0", "ARG1"), ("ARG2", "ARG1")]
    merged = merge_graphs(
        [parse_penman(f"(s / see-01 :{a} (c / cat) :{b} (d / dog))") for a, b in role_pairs]
    )
    roles = [edge.label for edge in merged.edges]
    assert len(roles) == len(set(roles)) == 2


@pytest.mark.parametrize("framework", ["amr", "drg", "eds", "ptg", "ucca"])
def test_merged_corrupt_graphs_are_valid_and_better(framework):
    gold, generator = list(mrp_suite.read(get_sample_path(framework, "dev"))), random.Random(0)

    def corrupt_graph(graph):
        graph = graph.copy()
        generator.choice(graph.edges).target = generator.choice(graph.nodes).id
        return graph

    systems = [list(map(corrupt_graph, gold)) for _ in range(3)]
    merged = list(merge_systems(systems))
    assert not [error for graph in merged for error in get_validation_errors(graph)]
    assert mrp_suite.evaluate(gold, merged).f1 > max(
        mrp_suite.evaluate(gold, graphs).f1 for graphs in systems
    )


def test_empty_graph_abstains():
    graph = parse_penman(EXPECTED)
    assert compute_f1(graph, merge_graphs([Graph("1", framework="amr", input=graph.input), graph])) == 1


def test_graph_that_the_first_system_lacks_is_an_error():
    graphs = list(mrp_suite.read(get_sample_path("eds", "dev")))
    assert len(list(merge_systems([graphs, graphs[:2]]))) == len(graphs)
    with pytest.raises(DataError, match="most complete system first"):
        merge_systems([graphs[:2], graphs])
    with pytest.raises(UsageError, match="at least two systems"):
        merge_systems([graphs])


def test_ensemble_command_and_table_of_systems(mrp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["gold.amr", "a_1.amr", "b.amr"]
    for name, text in zip(names, (EXPECTED, EXPECTED, EXPECTED.replace("boy", "girl")), strict=True):
        mrp_suite.write([parse_penman(text)], name)
    mrp("ensemble", *reversed(names), "-o", "merged.amr")
    arguments = ["evaluate", *names, "merged.amr", "--metric", "smatch"]
    assert [report["all"]["f"] for report in json.loads(mrp(*arguments, "--json").stdout)] == [1, 0.875, 1]
    assert mrp(*arguments).stdout.splitlines()[2].split()[-3:] == ["0.8750"] * 3
    assert r"a\_1.amr & 1.0000" in mrp(*arguments, "--table", "latex").stdout
    assert mrp(*arguments, "--table", "markdown").stdout.startswith("| system")
    assert "needs a single system" in mrp(*arguments, "--per-item", status=2).stderr
