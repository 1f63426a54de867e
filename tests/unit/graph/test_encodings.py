"""The encoded graphs of each framework."""

import pytest

from mrp_suite import config
from mrp_suite.formats import read
from mrp_suite.graph import Anchor, Node
from mrp_suite.graph.framework import find_framework
from mrp_suite.graph.transforms.placeholders import has_placeholder
from mrp_suite.text.tokenizer import build_tokens_from_words
from support.frameworks import FIXTURE_DIRECTORY, build_example, compute_fingerprint, prepare_examples


def encode_and_describe(graph, tokens):
    """Check the round trip; return the encoded nodes as (label, text, properties), and edges as tuples."""
    framework = find_framework(graph.framework)
    encoded = framework.encode(graph, tokens)
    assert compute_fingerprint(framework.decode(encoded, tokens)) == compute_fingerprint(graph)
    nodes = [
        (
            node.label,
            " ".join(graph.input[anchor.start : anchor.end] for anchor in node.anchors),
            dict(zip(node.properties, node.values, strict=True)),
        )
        for node in encoded.nodes
    ]
    return nodes, {(edge.source, edge.target, edge.label, *edge.attributes) for edge in encoded.edges}


@pytest.mark.parametrize(
    ("name", "text", "label", "template"),
    [
        ("eds", "Dogs", "_dog_n_1", "_{lemma.lower}_n_1"),
        ("eds", "dog", "_dog_n_1", "_{lemma.lower}_n_1"),
        ("eds", "quickly", "_quick_a_1", "_{lemma.lower[:-2]}_a_1"),
        ("eds", "unfriendly", "_friendly_a_to", "_{lemma.lower[2:]}_a_to"),
        ("eds", "in order to", "_in+order+to_x", "_{lemmas.lower/+}_x"),
        ("eds", "pron", "pron", "pron"),
        ("drg", "time", "time.n.08", "time.n.08"),
        ("drg", "time", "time.n.01", "{lemma.lower}.n.01"),
        ("drg", "ran away", "run_away.v.01", "{lemmas.lower/_}.v.01"),
        ("amr", "decision", "decide-01", "{lemma.lower[:-4]}de-01"),
        ("amr", "looked", "look-up-05", "{lemma.lower}-up-05"),
        ("amr", "includes", "include-91", "include-91"),
        ("amr", "看了", "看-01", "{lemma.lower[:-1]}-01"),
        ("ptg", "to Zyxburg", "Zyxburg", "{lemma.title}"),
        ("ptg", "Gen", "#Gen", "#Gen"),
        ("dm", "cats", "cat", "{lemma.lower}"),
        ("dm", "cats", "{lemma}", "{{lemma}"),
        ("dm", "cats", "{{cat}}", "{{{{{lemma.lower}}}"),
    ],
)
def test_label_is_encoded_as_template(name, text, label, template):
    graph, tokens = build_example(name, text, [(label, range(len(text.split())))], [])
    framework = find_framework(name)
    if name == "eds":
        graph.nodes[0].anchors = [Anchor(0, len(text))]
    encoded = framework.encode(graph, tokens)
    assert encoded.nodes[0].label == template
    assert has_placeholder(template) == (template not in (label, "{{lemma}"))
    assert framework.decode(encoded, tokens).nodes[0].label == label


def test_placeholder_on_unanchored_node_decodes_to_unknown():
    graph, tokens = build_example("amr", "word", [("{lemma.lower}-01", [])], [])
    assert find_framework("amr").decode(graph, tokens).nodes[0].label == "unknown-01"


def test_eds_encodes_span_ends_and_folds_quantifiers():
    nodes = [("named", [0], {"CARG": "McKay"}), ("proper_q", [0]), ("udef_q", []), ("_cat_n_1", [4])]
    nodes += [("card", [2], {"CARG": "21"})]
    graph, tokens = build_example(
        "eds", "McKay has twenty-one old cats .", nodes, [(1, 0, "BV"), (2, 3, "BV")]
    )
    graph.nodes[2].anchors = [Anchor(tokens[2].start, tokens[5].end)]
    assert encode_and_describe(graph, tokens)[0] == [
        ("named", "McKay", {"CARG": "{forms/ }", "<quantifier>": "proper_q"}),
        ("udef_q", "twenty-one cats", {}),
        ("_{lemma.lower}_n_1", "cats", {}),
        ("card", "twenty-one", {"CARG": "{number}"}),
    ]


def test_drg_encodes_to_concept_tree_under_one_box():
    nodes = [(None, [2]), ("sleep.v.01", [2]), ("time.n.08", [2]), ("male.n.02", [0]), (None, [0])]
    nodes += [
        ("Agent", [2]),
        ("Time", [2]),
        ("TPR", [2]),
        ('"now"', [2]),
        ("Name", [0]),
        ('"tom~lee"', [0, 1]),
    ]
    edges = [(0, 1, "in"), (0, 2, "in"), (4, 3, "in"), (4, 0, "PRESUPPOSITION")]
    for first, role, second in [(1, 5, 3), (1, 6, 2), (2, 7, 8), (3, 9, 10)]:
        edges += [(first, role, None), (role, second, None)]
    assert encode_and_describe(*build_example("drg", "Tom Lee slept", nodes, edges)) == (
        [
            (None, "", {}),
            ("{lemma.lower}.v.01", "slept", {}),
            ("time.n.08", "slept", {":TPR": '"now"'}),
            ("male.n.02", "Tom Lee", {":Name": '"{forms.lower/~}"', "box": "presupposed"}),
        ],
        {(0, 1, "in"), (1, 3, ":Agent"), (1, 2, ":Time")},
    )


def test_drg_participant_nodes_are_merged_in_decoding():
    nodes = [(None, [1]), ("wash.v.01", [1]), ("Agent", [1]), ("Patient", [1]), ('"speaker"', [0])]
    edges = [(0, 1, "in"), (1, 2, None), (2, 4, None), (1, 3, None), (3, 4, None)]
    graph, tokens = build_example("drg", "I wash myself", nodes, edges)
    drg = config.build("framework", {"type": "drg", "participants": "nodes"})
    encoded = drg.encode(graph, tokens)
    assert [node.label for node in encoded.nodes] == [None, "{lemma.lower}.v.01", '"speaker"']
    # A parser may create a node for each pronoun.
    encoded.nodes.append(Node(5, '"speaker"', anchors=[tokens[2].anchor]))
    next(edge for edge in encoded.edges if edge.label == ":Patient").target = 5
    assert compute_fingerprint(drg.decode(encoded, tokens)) == compute_fingerprint(graph)


def test_drg_decoding_merges_equal_constants_and_removes_unused_ones():
    nodes = [(None, []), ("cat.n.01", [1]), ('"2"', [0]), ("dog.n.01", [3]), ('"2"', [2]), ('"3"', [4])]
    edges = [(0, 1, "in"), (0, 3, "in"), (1, 2, ":Quantity"), (3, 4, ":Quantity")]
    graph = find_framework("drg").decode(*build_example("drg", "2 cats 2 dogs 3", nodes, edges))
    [constant] = [node for node in graph.nodes if (node.label or "").startswith('"')]
    assert constant.label == '"2"'
    assert sum(edge.target == constant.id for edge in graph.edges) == 2


def test_drg_concept_has_no_members_or_discourse_relations():
    nodes = [(None, []), ("sleep.v.01", [1]), ("cat.n.01", [0])]
    edges = [(0, 1, "in"), (1, 2, "in"), (1, 0, "NEGATION"), (0, 2, "NEGATION")]
    graph = find_framework("drg").decode(*build_example("drg", "Cats sleep", nodes, edges))
    assert {(edge.source, edge.target, edge.label) for edge in graph.edges} == {(0, 1, "in"), (0, 2, "in")}


def test_drg_encodes_cycle_and_concept_without_box():
    nodes = [(None, []), ("a.n.01", []), ("b.n.01", []), ("Of", []), ("User", []), ("c.n.01", [])]
    edges = [(0, 1, "in"), (0, 2, "in"), (1, 3, None), (3, 2, None), (2, 4, None), (4, 1, None)]
    nodes, edges = encode_and_describe(*build_example("drg", "word", nodes, edges))
    assert nodes[-1] == ("c.n.01", "", {"box": "none"})
    assert edges == {(0, 1, "in"), (2, 1, ":Of<turned>"), (2, 1, ":User")}


def test_ptg_keeps_only_effective_edges_not_implied_by_tree():
    (graph, tokens), (second_graph, second_tokens) = prepare_examples(
        list(read(FIXTURE_DIRECTORY / "ptg-multigraph.mrp"))
    )
    edges = encode_and_describe(graph, tokens)[1]
    assert not [edge for edge in edges if "effective" in edge]
    assert (1, 2, "coref.gram<turned>", "secondary") in edges
    graph.edges = [edge for edge in graph.edges if (edge.source, edge.target) != (3, 2)]
    nodes, edges = encode_and_describe(graph, tokens)
    assert [words for _, words, properties in nodes if "<irregular>" in properties] == ["who"]
    assert [edge[:2] for edge in edges if "effective" in edge] == [(5, 2)]
    assert encode_and_describe(second_graph, second_tokens)[0][2][1] == "house of the"


def test_amr_names_numbers_and_inverse_roles_generalize_to_other_tokens():
    nodes = [("boa", [2]), ("big", [1]), ("city", [4]), ("name", [4, 5], {"op1": "New", "op2": "York"})]
    edges = [(0, 1, "mod"), (0, 2, "consist-of"), (2, 3, "name")]
    graph, tokens = build_example("amr", "three big boas of New York", nodes, edges)
    boa = graph.nodes[0]
    boa.properties, boa.values, boa.anchorings = ["quant"], ["3"], [[tokens[0].anchor]]
    assert encode_and_describe(graph, tokens) == (
        [
            ("{lemma.lower}", "boas", {}),
            ("{lemma.lower}", "big", {}),
            ("city", "New York", {"<name>": "{forms/ }"}),
            ("<constant>{number}", "three", {}),
        ],
        {(1, 0, "domain"), (2, 0, "consist"), (0, 3, "quant")},
    )
    amr = find_framework("amr")
    other_tokens = build_tokens_from_words(["forty", "red", "cats", "of", "Oslo", "Syd"], "eng")[1]
    encoded = amr.encode(graph, tokens)
    anchor_map = {old.anchor: new.anchor for old, new in zip(tokens, other_tokens, strict=True)}
    for node in encoded.nodes:
        node.anchors = [anchor_map[anchor] for anchor in node.anchors]
    decoded = amr.decode(encoded, other_tokens)
    assert [(node.label, node.values) for node in decoded.nodes] == [
        ("cat", ["40"]),
        ("red", []),
        ("city", []),
        ("name", ["Oslo", "Syd"]),
    ]
    assert [(edge.source, edge.label, edge.normal) for edge in decoded.edges] == [
        (0, "mod", "domain"),
        (0, "consist-of", "consist"),
        (2, "name", None),
    ]


def test_chinese_concepts_and_names_are_copied():
    graph, tokens = prepare_examples(list(read(FIXTURE_DIRECTORY / "amr-chinese.mrp")))[0]
    assert encode_and_describe(graph, tokens)[0] == [
        ("{lemma.lower}-01", "喜欢", {"polarity": "-"}),
        ("person", "李明", {"<name>": "{forms/ }"}),
        ("{lemma.lower}", "冬天", {}),
        ("city", "北京", {"<name>": "{forms/ }"}),
    ]
