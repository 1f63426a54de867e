"""The spans of the sentences of running text."""

import io

import pytest

from mrp_suite.text.sentence_splitter import locate_sentences


@pytest.mark.parametrize(
    ("language", "separator", "expected"),
    [
        ("eng", "  \r\n \r\n", ["A title", "The 🦉 flew\r\n   home.", "A title"]),
        ("zho", "", ["猫头\n鹰叫了。", "老鼠跑了。"]),
        ("eng", " ", ["Owls hoot at night."] * 4000),
    ],
)
def test_spans_index_the_original_text(language, separator, expected):
    text = "\n " + separator.join(expected)
    assert [
        text[span.start : span.end] for _, span in locate_sentences(io.StringIO(text), language)
    ] == expected
