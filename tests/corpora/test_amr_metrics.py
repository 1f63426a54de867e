"""The Smatch breakdown and error analysis on real graphs.

Breakdown counts follow `mdtux89/amr-evaluation` at 8bc6b2e.
"""

from mrp_suite import evaluate, read


def test_breakdown_of_little_prince_against_itself(data):
    graphs = list(read(data / "amr-little-prince/test.amr"))
    counts = evaluate(graphs, graphs, "smatch", breakdown=True).counts
    expected_sizes = {
        "labeled": 2693,
        "unlabeled": 2693,
        "no_senses": 2693,
        "reentrancies": 1041,  # 440 edges, their concepts and the tops
        "semantic_roles": 1777,  # 768 edges, likewise
        "concepts": 1226,
        "named_entities": 16,
        "negations": 33,
        "wiki": 16,
    }
    assert {part: counts[part] for part in expected_sizes} == {
        part: (size, size, size) for part, size in expected_sizes.items()
    }


def test_breakdown_of_parser_output(scoring_sets):
    graphs = (read(scoring_sets / "amr" / name) for name in ("gold.amr", "system.amr"))
    counts = evaluate(*graphs, "smatch", breakdown=True).counts
    expected = {
        "reentrancies": (3270, 3243, 2179),
        "semantic_roles": (5138, 4886, 3696),
        "concepts": (3548, 3579, 2942),
        "named_entities": (10, 12, 5),
        "negations": (114, 100, 79),
    }
    assert {part: counts[part] for part in expected} == expected


def test_concept_errors_agree_with_label_counts(scoring_sets):
    graphs = [read(scoring_sets / "amr" / f"{side}.mrp") for side in ("gold", "system")]
    result = evaluate(*graphs, "smatch", analysis=True, synonym_model=None)
    error_counts = {kind: summary.errors for kind, summary in result.analysis().items()}
    labels = result.counts["labels"]
    assert error_counts["missing_concepts"] - error_counts["surplus_concepts"] == labels.gold - labels.system
    recall_error_kinds = ("missing_concepts", "wrong_concepts", "wrong_senses", "multi_sentence_as_and")
    assert 0 < sum(error_counts[kind] for kind in recall_error_kinds) <= labels.gold - labels.matched
