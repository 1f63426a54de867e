"""The out-of-vocabulary rates of `mrp stats --against`."""

import json

import pytest


def format_amr_entry(sentence, graph):
    return f"# ::id 1\n# ::language zho\n# ::snt {sentence}\n{graph}\n"


FILE_CONTENTS = {
    "test.amr": format_amr_entry("我喜欢猫和猫", "(l / like-01 :ARG0 (i / I) :ARG1 (c / cat))"),
    "train.amr": format_amr_entry("我喜欢狗和鱼", "(l / like-01 :ARG0 (i / i) :ARG1 (d / dog))"),
    "test.tsv": "a\t我喜欢猫和猫\nb\t\n",
    "train.txt": "我喜欢狗和鱼\n",
    "no-sentence.amr": "(c / cat)\n",
}
EXPECTED_WORD_RATES = {
    "tokens": {"total": 5, "unknown": 2, "rate": 0.4},
    "types": {"total": 4, "unknown": 1, "rate": 0.25},
    "unknown": {"猫": 2},
}


@pytest.fixture
def run_stats(mrp, tmp_path):
    for name, content in FILE_CONTENTS.items():
        (tmp_path / name).write_text(content, encoding="utf-8")

    def run_command(file_name, reference_name, *arguments, status=0):
        return mrp(
            "stats", tmp_path / file_name, "--against", tmp_path / reference_name, *arguments, status=status
        )

    return run_command


def parse_rates(result):
    [summary] = json.loads(result.stdout)
    return summary["out_of_vocabulary"]


def test_graph_files_give_word_and_label_rates(run_stats):
    rates = parse_rates(run_stats("test.amr", "train.amr", "--json"))
    assert rates["words"] == EXPECTED_WORD_RATES
    assert rates["node labels"]["unknown"] == {"cat": 1}


@pytest.mark.parametrize(
    "arguments",
    [("test.amr", "train.txt"), ("test.tsv", "train.amr"), ("test.tsv", "train.txt", "--language", "zh")],
)
def test_text_file_gives_word_rates_in_inferred_language(run_stats, arguments):
    assert parse_rates(run_stats(*arguments, "--json")) == {"words": EXPECTED_WORD_RATES}


def test_table_lists_rates_and_empty_sentence_warns(run_stats, caplog):
    result = run_stats("test.tsv", "train.amr")
    assert "words, tokens 5 2 40.0% 猫 (2)" in [" ".join(row.split()) for row in result.stdout.splitlines()]
    assert "1 item(s) have no sentence" in result.stderr + caplog.text


def test_files_without_comparable_content_are_rejected(run_stats):
    assert (
        "neither sentences nor node labels"
        in run_stats("no-sentence.amr", "train.txt", "--language", "zho", status=1).stderr
    )
