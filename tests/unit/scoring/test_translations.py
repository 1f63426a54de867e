import json

from support.scoring import build_record


def test_parsed_translations_pair_by_id(mrp, write_files, caplog):
    gold = [build_record(name, name, language="eng") for name in "abc"]
    system = [build_record(name, name, language="deu") for name in "dba"]
    result = mrp("evaluate", *write_files(gold, system), "--json")
    report = json.loads(result.stdout)
    assert report["labels"]["c"] == 2
    assert [[key["id"] for key in report[name]] for name in ("missing", "extra")] == [["c"], ["d"]]
    assert "in eng and the system's in deu" in result.stderr + caplog.text


def test_file_with_several_languages_is_not_paired_as_translations(mrp, write_files):
    system = [build_record("a", "owl", language=language) for language in ("deu", "ita")]
    result = mrp("evaluate", *write_files([build_record("a", "owl", language="eng")], system), status=1)
    assert "one language per file" in result.stderr


def test_anchored_graphs_are_not_paired_as_translations(mrp, write_files):
    nodes = [{"id": 0, "anchors": [{"from": 0, "to": 3}]}]
    sides = [[build_record("a", "x", nodes=nodes, input="Owl", language=code)] for code in ("eng", "deu")]
    assert "only unanchored graphs" in mrp("evaluate", *write_files(*sides), status=1).stderr
