"""Malformed inputs that fuzzing found."""

import pytest

import mrp_suite
from mrp_suite.errors import DataError


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("top-only.eds", "#1\n{e3:\n \n}\n", "malformed EDS"),
        (
            "far.clf",
            "b1 REF x1 % I [0...99999999999999999999]\n",
            "far.clf:1.*exceeds the maximum text length",
        ),
    ],
)
def test_malformed_input_raises_data_error(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=message):
        list(mrp_suite.read(tmp_path / name))


def test_lone_surrogate_escape_in_penman_is_preserved(mrp, tmp_path):
    (tmp_path / "surrogate.amr").write_text(r'(n / name :op1 "\ud800" :op2 "\ud83e\udd89")')
    mrp("convert", tmp_path / "surrogate.amr", tmp_path / "surrogate.mrp")
    assert next(mrp_suite.read(tmp_path / "surrogate.mrp")).nodes[0].values == [r"\ud800", "🦉"]
