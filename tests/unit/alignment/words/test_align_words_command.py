import pytest

FAST_ALIGN_FLAGS = ("--aligner", "fast-align")


def test_stdin_stdout_and_direction_option(mrp):
    result = mrp("align-words", "-", *FAST_ALIGN_FLAGS, "--direction", "backward", input="cat\tel gato\n")
    assert (result.stdout, result.stderr) == ("0-0 0-1\n", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\na ||| b\n", ":2: expected a sentence, a tab and its translation"),
        ("a\tb\t0-0\tc\n", ":1: expected at most three columns"),
        ("7\ta\tb\n", ":1: column 3 must contain gold links"),
        ("a\tb c\t1-2\n", ":1: the link 1-2 is out of range for sentences of 1 and 2 words"),
        ("", ": the file contains no sentence pairs"),
    ],
)
def test_invalid_input_is_located_and_writes_no_output(mrp, tmp_path, text, message):
    pairs, output = tmp_path / "pairs.tsv", tmp_path / "links.txt"
    pairs.write_text(text)
    assert f"{pairs}{message}" in mrp("align-words", pairs, *FAST_ALIGN_FLAGS, "-o", output, status=1).stderr
    assert not output.exists()


def test_invalid_arguments_are_reported(mrp, tmp_path):
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("a\tb\n")
    assert (
        "takes no --encoder"
        in mrp("align-words", pairs, *FAST_ALIGN_FLAGS, "--encoder", "x", status=2).stderr
    )
    assert "'fast-align'?" in mrp("align-words", pairs, "--aligner", "fast_align", status=2).stderr
    assert "also an input" in mrp("align-words", pairs, *FAST_ALIGN_FLAGS, "-o", pairs, status=2).stderr
