import json
import sys

import pytest

from mrp_suite import MrpError, evaluate, read
from mrp_suite.scoring import AnalysisOptions
from support.scoring import write_files

ANALYSIS_FLAGS = ("--metric", "smatch", "--analysis", "--synonym-model", "none")


def format_entry(graph, sentence="x", language=None, graph_id="s1"):
    header = {"id": graph_id, "snt": sentence, "language": language}
    return "".join(f"# ::{key} {value}\n" for key, value in header.items() if value) + graph + "\n\n"


def format_city(*parts):
    properties = " ".join(f':op{position} "{part}"' for position, part in enumerate(parts, 1))
    return f"(c / city :name (n / name {properties}))"


def collect_findings(directory, gold, system, **options):
    graphs = map(read, write_files(directory, gold, system, suffix="amr"))
    result = evaluate(*graphs, "smatch", analysis=True, **{"synonym_model": None, **options})
    summaries = result.analysis().items()
    return {
        kind: sorted(map(str, summary.findings.elements())) for kind, summary in summaries if summary.errors
    }


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        ("(s / see-01 :ARG0 (o / owl))", "(s / see-01 :ARG0 (o / owl))", {}),
        ("(s / see-01 :ARG0 (o / owl))", "(s / see-01)", {"missing_concepts": ["owl"]}),
        ("(s / see-01 :ARG0 (o / owl))", "(s / see-01 :ARG0 (c / cat))", {"wrong_concepts": ["owl -> cat"]}),
        (
            "(s / see-01 :ARG0 (o / owl))",
            "(s / see-02 :time (n / now))",
            {"wrong_senses": ["see-01 -> see-02"], "missing_concepts": ["owl"], "surplus_concepts": ["now"]},
        ),
        (
            "(s / see-01 :ARG0 (o / owl) :ARG1 (c / cat))",
            "(s / see-01 :ARG0 (c / cat) :ARG1 (o / owl))",
            {"wrong_roles": ["arg0 -> arg1", "arg1 -> arg0"]},
        ),
        ("(o / owl :mod (w / wise))", "(o / owl :ARG1-of (w / wise))", {"wrong_roles": ["mod -> arg1-of"]}),
        ("(o / owl :part (w / wing))", "(o / owl :part-of (w / wing))", {"wrong_roles": ["part -> part-of"]}),
        (
            "(m / multi-sentence :snt1 (g / go-02))",
            "(a / and :op1 (g / go-02))",
            {"multi_sentence_as_and": ["multi-sentence -> and"], "wrong_roles": ["snt1 -> op1"]},
        ),
        (
            "(w / want-01 :polarity - :ARG1 (g / go-02))",
            "(w / want-01 :ARG1 (g / go-02 :polarity -))",
            {"missed_negations": ["want-01"], "surplus_negations": ["go-02"]},
        ),
    ],
)
def test_errors_are_classified_by_kind(tmp_path, gold, system, expected):
    assert collect_findings(tmp_path, format_entry(gold), format_entry(system)) == expected


@pytest.mark.parametrize(
    ("system", "sentence", "concepts", "names"),
    [
        (format_city("Rom"), "Ab nach Rom!", [], ["rom"]),
        (format_city("Rom"), "Ein Roman", [], []),
        (format_city("New", "York", "Stadt"), "New York Stadt", [], ["stadt"]),
        (format_city("New York"), "Nach New York", [], []),
        (format_city("5"), "Linie 5", [], []),
        (format_city("纽约", "City", "NYC"), "我想去纽约NYC看看", [], ["nyc", "纽约"]),
        ("(q / 想去-01 :ARG1 (c / city))", "我想去city", ["想去-01"], []),
        ("(s / straße)", "Die STRASSE", ["straße"], []),
    ],
)
def test_foreign_concepts_and_names_are_detected(tmp_path, system, sentence, concepts, names):
    findings = collect_findings(
        tmp_path,
        format_entry(format_city("New", "York"), "To New York"),
        format_entry(system, sentence),
        mask_names=True,
    )
    assert (findings.get("foreign_concepts", []), findings.get("foreign_names", [])) == (concepts, names)


def test_foreign_word_is_matched_by_lemma(tmp_path):
    findings = collect_findings(
        tmp_path, format_entry("(c / cat)", "Cats", "eng"), format_entry("(g / gatto)", "I gatti", "ita")
    )
    assert findings["foreign_concepts"] == ["gatto"]


def test_gold_sentence_does_not_replace_missing_system_input(tmp_path):
    findings = collect_findings(
        tmp_path, format_entry("(o / owl)", "A bird"), format_entry("(b / bird)", None)
    )
    assert set(findings) == {"wrong_concepts", "no_input_sentence"}


@pytest.mark.slow
def test_near_synonyms_do_not_change_the_score(tmp_path, tiny_encoder):
    gold = format_entry("(s / sit-down-02 :ARG1 (o / owl))")
    system = format_entry("(s / sit--down :ARG1 (c / giraffe))")  # the same words, so similar for any encoder
    model_name = str(tiny_encoder)
    expected = {"near_synonyms": ["sit-down-02 -> sit--down"], "wrong_concepts": ["owl -> giraffe"]}
    assert (
        collect_findings(tmp_path, gold, system, synonym_model=model_name, synonym_threshold=0.999)
        == expected
    )
    graphs = [list(read(path)) for path in write_files(tmp_path, gold, system, suffix="amr")]
    result = evaluate(
        *graphs, "smatch", analysis=AnalysisOptions(synonym_model=model_name, synonym_threshold=-1)
    )
    assert result.analysis()["near_synonyms"].errors == 2
    assert result.counts == evaluate(*graphs, "smatch").counts


def test_synonyms_module_is_not_imported_without_model(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mrp_frameworks.amr.metrics.synonyms", None)
    assert collect_findings(tmp_path, format_entry("(o / owl)"), format_entry("(c / cat)")) == {
        "wrong_concepts": ["owl -> cat"]
    }


def test_json_and_table_report_the_analysis(mrp, tmp_path):
    two_owls = "(a / and :op1 (o / owl) :op2 (p / owl))"
    paths = write_files(
        tmp_path,
        *(
            format_entry(graph, graph_id="a") + format_entry(graph, graph_id="b")
            for graph in (two_owls, "(a / and)")
        ),
        suffix="amr",
    )
    report = json.loads(mrp("evaluate", *paths, *ANALYSIS_FLAGS, "--json", "--per-item").stdout)
    assert report["analysis"]["missing_concepts"] == {
        "errors": 4,
        "sentences": 2,
        "frequent": [{"gold": "owl", "system": None, "count": 4}],
        "examples": [{"id": graph_id, "gold": "owl", "system": None} for graph_id in "ab"],
    }
    assert "near_synonyms" not in report["analysis"]
    assert len(report["scores"]["amr"]["b"]["analysis"]) == 2
    rows = [" ".join(row.split()) for row in mrp("evaluate", *paths, *ANALYSIS_FLAGS).stdout.splitlines()]
    assert {"missing_concepts 4 2 a, b owl (4)", "wrong_roles 0 0"} <= set(rows)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--analysis"], "no error analysis"),
        ([*ANALYSIS_FLAGS, "--scorer", "mtool"], "does not support analysis"),
        ([*ANALYSIS_FLAGS, "--synonym-threshold", "50"], "must be a cosine"),
        (["--metric", "smatch", "--synonym-model", "none"], "requires analysis"),
    ],
)
def test_invalid_analysis_options_are_usage_errors(mrp, tmp_path, arguments, message):
    paths = write_files(tmp_path, format_entry("(o / owl)"), format_entry("(o / owl)"), suffix="amr")
    assert message in mrp("evaluate", *paths, *arguments, status=2).stderr


def test_result_has_no_analysis_by_default(tmp_path):
    graphs = list(read(*write_files(tmp_path, format_entry("(o / owl)"), suffix="amr")))
    with pytest.raises(MrpError, match="analysis=True"):
        evaluate(graphs, graphs, "smatch").analysis()
