"""A decoded constant is the value of one expression of the sentence."""

import pytest

from mrp_suite import config
from mrp_suite.graph.framework import find_framework
from support.frameworks import build_example, compute_fingerprint


def get_properties(node):
    return dict(zip(node.properties, node.values, strict=True))


def decode_drg_roles(text, nodes, edges):
    graph = find_framework("drg").decode(
        *build_example("drg", text, [(None, []), *nodes], [(0, 1, "in"), *edges])
    )
    labels = {node.id: node.label or "" for node in graph.nodes}
    parent_labels = {edge.target: labels[edge.source] for edge in graph.edges if not edge.label}
    return sorted(
        (parent_labels[edge.source], labels[edge.source], labels[edge.target].strip('"'))
        for edge in graph.edges
        if labels[edge.target].startswith('"')
    )


@pytest.mark.parametrize(
    ("text", "indices", "role", "template", "expected"),
    [
        ("two hundred cows and three hundred", [0, 1, 4, 5], "Quantity", "{number}", "200"),
        ("two hundred cows", [1], "Quantity", "{number}", "200"),
        ("two hundred cows", [2], "Quantity", "{number}", "200"),
        ("12,000 homes over three years", [0, 3], "Quantity", "{number}", "12000"),
        ("12,000 homes", [0], "Quantity", "{forms.lower/~}", "12000"),
        ("minus five degrees", [1], "Quantity", "{number}", "-5"),
        ("seven cats", [0], "Quantity", "2", "7"),
        ("500 miles per hour", [2], "Quantity", "1", "1"),
        ("wait a second", [2], "Quantity", "1", "1"),
        ("won 3-1", [1], "Value", "{number}", "3-1"),
        ("was born in September", [0], "MonthOfYear", "03", "09"),
        ("Christmas may bring 5 guests", [0], "MonthOfYear", "12", "12"),
        ("on the 4th", [2], "DayOfMonth", "{number}", "04"),
        ("in nineteen eighty-four", [1], "YearOfCentury", "{number}", "1984"),
        ("the 1920s", [1], "YearOfCentury", "196X", "192X"),
        ("leaves at 7:45", [0], "ClockTime", "09:00", "07:45"),
        ("leaves at 7:45", [2], "ClockTime", "19:45", "19:45"),
        ("leaves at 10 a.m.", [2], "ClockTime", "22:00", "10:00"),
        ("on Friday", [1], "DayOfWeek", "monday", "friday"),
        ("Apollo 13", [0, 1], "Name", "{forms.lower/~}", "apollo~13"),
    ],
)
def test_drg_constant_is_grounded(text, indices, role, template, expected):
    nodes = [("entity.n.01", []), (f'"{template}"', indices)]
    assert decode_drg_roles(text, nodes, [(1, 2, f":{role}")]) == [("entity.n.01", role, expected)]


def test_drg_time_role_matches_constant_type():
    nodes = [("time.n.08", []), ('"{number}"', [1])]
    roles = decode_drg_roles("in February", nodes, [(1, 2, ":YearOfCentury")])
    assert roles == [("time.n.08", "MonthOfYear", "02")]


def test_drg_concept_has_one_quantity():
    nodes = [("cow.n.01", [1]), ("pig.n.01", [4]), ('"{number}"', [0]), ('"{number}"', [3])]
    edges = [(0, 2, "in"), (1, 3, ":Quantity"), (2, 3, ":Quantity"), (2, 4, ":Quantity")]
    roles = decode_drg_roles("2 cows and 3 pigs", nodes, edges)
    assert roles == [("cow.n.01", "Quantity", "2"), ("pig.n.01", "Quantity", "3")]


@pytest.mark.parametrize(
    ("text", "index", "label", "predicted", "expected"),
    [
        ("$ 2.5 billion", 2, "monetary-quantity", {"quant": "{number}"}, {"quant": "2500000000"}),
        ("$ 2.5 billion", 0, "monetary-quantity", {"quant": "{number}"}, {"quant": "2500000000"}),
        ("2 to 3 million", 0, "thing", {"quant": "{number}"}, {"quant": "2000000"}),
        ("the twenty-first", 1, "ordinal-entity", {"value": "1"}, {"value": "21"}),
        ("the last", 1, "ordinal-entity", {"value": "-1"}, {"value": "-1"}),
        ("3/4 cup", 0, "volume-quantity", {"quant": "{forms/ }"}, {"quant": "3/4"}),
        ("won 3–1", 1, "score-entity", {"op1": "{number}", "op2": "{number}"}, {"op1": "3", "op2": "1"}),
        ("in June", 1, "date-entity", {"month": "3"}, {"month": "6"}),
        ("at 8pm", 1, "date-entity", {"time": "{number}"}, {"time": "20:00"}),
        (
            "on 1987-09-14",
            1,
            "date-entity",
            {"year": "{number}", "month": "{number}", "day": "2"},
            {"year": "1987", "month": "9", "day": "14"},
        ),
    ],
)
def test_amr_constant_is_grounded(text, index, label, predicted, expected):
    graph = find_framework("amr").decode(*build_example("amr", text, [(label, [index], predicted)], []))
    assert get_properties(graph.nodes[0]) == expected


def test_gold_constant_that_contradicts_its_tokens_round_trips():
    graph, tokens = build_example("amr", "12 eggs", [("thing", [0], {"quant": "6"})], [])
    amr = find_framework("amr")
    encoded = amr.encode(graph, tokens)
    assert compute_fingerprint(amr.decode(encoded, tokens)) == compute_fingerprint(graph)
    other_tokens = build_example("amr", "15 eggs", [], [])[1]
    assert get_properties(amr.decode(encoded, other_tokens).nodes[0]) == {"quant": "15"}


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ({"day": "2026"}, {"year": "2026"}),
        ({"day": "2026", "year": "2026"}, {"year": "2026"}),
        ({"year": "March"}, {"month": "3"}),
        ({"month": "2", "day": "30"}, {"month": "2"}),
        ({"month": "2", "day": "29"}, {"month": "2", "day": "29"}),
    ],
)
def test_amr_date_is_within_range(predicted, expected):
    graph, tokens = build_example("amr", "then", [("date-entity", [0], predicted)], [])
    graph = find_framework("amr").decode(graph, tokens)
    assert get_properties(graph.nodes[0]) == expected


def test_amr_quantity_gets_adjacent_numeral():
    nodes = [("monetary-quantity", [2]), ("dollar", [2])]
    graph, tokens = build_example("amr", "7 paid $ 2.5 billion", nodes, [(0, 1, "unit")])
    graph = find_framework("amr").decode(graph, tokens)
    assert get_properties(graph.nodes[0]) == {"quant": "2500000000"}


def test_amr_names_decode_to_name_nodes():
    nodes = [("city", [0], {"name": "New York"}), ("person", [2]), ("kim", [2], {"op1": "Kim"})]
    graph, tokens = build_example("amr", "New York Kim", nodes, [(0, 1, "poss"), (1, 2, "name")])
    graph = find_framework("amr").decode(graph, tokens)
    assert [(node.label, node.values) for node in graph.nodes] == [
        ("city", []),
        ("person", []),
        ("name", ["Kim"]),
        ("name", ["New", "York"]),
    ]


@pytest.mark.parametrize(
    ("text", "index", "predicate", "predicted", "expected"),
    [
        ("two hundred", 0, "card", "{number}", "2"),
        ("two hundred", 1, "card", "1000", "100"),
        ("12,000 homes", 0, "card", "{forms/ }", "12,000"),
        ("-12 degrees", 0, "card", "12", "-12"),
        ("the 1990s", 1, "year_range", "{number}", "1990s"),
        ("in September", 1, "mofy", "Mar", "Sep"),
        ("on Fridays", 1, "dofw", "Mon", "Fri"),
    ],
)
def test_eds_constant_is_grounded(text, index, predicate, predicted, expected):
    graph = find_framework("eds").decode(
        *build_example("eds", text, [(predicate, [index], {"CARG": predicted})], [])
    )
    assert graph.nodes[0].get("CARG") == expected


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("ships carry two hundred and five thousand", "205000", "two hundred and five thousand"),
        ("ships carry $ 2.5 billion", "2500000000", "2.5 billion"),
        ("12 ships at minus twelve", "-12", "minus twelve"),
        ("ships carry 2/3", "2/3", "2/3"),
    ],
)
def test_aligner_anchors_whole_numeral(text, value, expected):
    graph, tokens = build_example("amr", text, [("ship", [], {"quant": value})], [])
    [aligned] = config.build("aligner", "rules").align([graph], [tokens])
    assert " ".join(text[anchor.start : anchor.end] for anchor in aligned.nodes[0].anchorings[0]) == expected
