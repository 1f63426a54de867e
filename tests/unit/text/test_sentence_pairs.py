import csv

import pytest

from mrp_suite.text.sentence_pairs import GoldLinks, LinkCounts, read_sentence_pairs

ROWS = [
    ['" Hello "', '" Hallo "', "0-0 1-1 2-2"],
    ['" Yes " , she said', "Ja , sagte sie ", "1-0 5p2"],
    ["Nothing", "", ""],
]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_csv_quoting_is_removed(tmp_path, quoting):
    (tmp_path / "clean.tsv").write_text("".join("\t".join(row) + "\n" for row in ROWS))
    with (tmp_path / "saved.tsv").open("w", newline="") as stream:
        csv.writer(stream, "excel-tab", quoting=quoting).writerows(ROWS)
    clean = list(read_sentence_pairs(tmp_path / "clean.tsv"))
    assert [record.pair for record in clean] == [
        (source.split(), target.split()) for source, target, _ in ROWS
    ]
    assert list(read_sentence_pairs(tmp_path / "saved.tsv")) == clean


def test_bom_crlf_and_trailing_tabs_are_accepted(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_bytes("\ufeff 10\xa0000  cats \tgatos\t1-0 0p0\t\t\r\n".encode())
    gold = GoldLinks(frozenset({(1, 0)}), frozenset({(0, 0), (1, 0)}))
    assert list(read_sentence_pairs(path)) == [((["10\xa0000", "cats"], ["gatos"]), gold)]


def test_error_rate_sums_links_over_pairs():
    counts = LinkCounts()
    counts.add_pair(
        [(0, 0), (1, 1), (2, 2)], GoldLinks(frozenset({(0, 0)}), frozenset({(0, 0), (1, 1), (1, 2)}))
    )
    counts.add_pair([], GoldLinks(frozenset({(0, 0)}), frozenset({(0, 0)})))
    assert (counts.precision, counts.recall, counts.error_rate) == pytest.approx((2 / 3, 1 / 2, 2 / 5))
