"""Companion data and input checks on the real corpora."""

import pytest

from mrp_suite.formats import read
from mrp_suite.text.companion import Companion
from support.input_checks import run_checks


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_conllu_and_mrp_companions_agree(data, split):
    conllu, mrp = (
        Companion.load(data / f"ucca-eng/{split}.{suffix}.gz") for suffix in ("conllu", "companion.mrp")
    )
    for graph in read(data / f"ucca-eng/{split}.mrp.gz"):
        tokens = conllu.get_tokens(graph)
        assert tokens == mrp.get_tokens(graph)
        covered_text = "".join(graph.input[token.start : token.end] for token in tokens)
        assert covered_text == "".join(graph.input.split())


@pytest.mark.parametrize(
    ("corpus", "language"), [("ucca-eng", "eng"), ("eds-eng", "eng"), ("ucca-deu", "deu")]
)
def test_dev_sets_trigger_no_input_warning(caplog, data, corpus, language):
    run_checks([graph.input for graph in read(data / corpus / "dev.mrp.gz")], language)
    assert caplog.messages == []
