"""Splitting running text into sentences."""

import io
import textwrap

import pytest

from mrp_suite.text.sentence_splitter import split_sentences
from mrp_suite.text.sentences import MAX_CHARACTERS
from support.running_text import RUNNING_TEXT, SENTENCES


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (RUNNING_TEXT, "eng", SENTENCES),
        (RUNNING_TEXT.replace("\n", "\r\n"), None, SENTENCES),
        ("Am 3. Oktober kam\nsie. Er ging.", "deu", ["Am 3. Oktober kam sie.", "Er ging."]),
        ("我爱北\n京。真的吗？\n是的。", "zho", ["我爱北京。", "真的吗？", "是的。"]),
        ("나는\n간다", "kor", ["나는 간다"]),
        (" \n\n", "eng", []),
    ],
)
def test_text_is_split_into_sentences(text, language, expected):
    assert list(split_sentences(io.StringIO(text), language)) == expected


@pytest.mark.parametrize("line_width", [37, 10**6])
def test_long_paragraph_is_streamed(line_width):
    expected = [f"The owl number {index} hoots at night." for index in range(6000)]
    stream = io.StringIO(textwrap.fill(" ".join(expected), line_width))
    sentences = split_sentences(stream, "eng")
    assert next(sentences) == expected[0]
    assert stream.tell() <= 4 * MAX_CHARACTERS < len(stream.getvalue())
    assert list(sentences) == expected[1:]


def test_text_without_sentence_boundary_is_preserved():
    text = "owl " * 50_000
    assert "".join(split_sentences(io.StringIO(text), "eng")).replace(" ", "") == text.replace(" ", "")
