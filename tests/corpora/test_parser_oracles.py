"""The oracles of the transition-based parsers on real corpora."""

from pathlib import Path

import pytest

from support.parsers import compute_oracle_f1, compute_oracle_smatch

AMR_FILES = ["amr-little-prince/dev.amr", "amr-massive/dev.amr", "amr-bio/dev.amr.gz"]


@pytest.mark.parametrize(
    "corpus", ["ucca-eng", "ucca-deu", "eds-eng", "drg-eng", "drg-deu", "ptg-ces", "ptg-eng"]
)
def test_tupa_oracle_reconstructs_corpus(mrp, tmp_path, data, corpus):
    assert compute_oracle_f1(mrp, tmp_path, f"tupa/{corpus}", data / corpus / "dev.mrp.gz") >= 0.995


@pytest.mark.parametrize("path", AMR_FILES)
def test_tupa_oracle_reconstructs_amr_corpus(mrp, tmp_path, data, path):
    assert compute_oracle_f1(mrp, tmp_path, f"tupa/{Path(path).parent}", data / path) >= 0.98


@pytest.mark.parametrize("framework", ["ucca", "eds", "ptg", "amr"])
def test_tupa_oracle_reconstructs_shared_task_sample(mrp, tmp_path, format_samples, framework):
    gold_path = format_samples / "mrp2020" / f"{framework}.mrp"
    assert compute_oracle_f1(mrp, tmp_path, f"tupa/{framework}", gold_path) >= 0.99


@pytest.mark.parametrize(("corpus", "min_f1"), [("ucca-eng", 0.995), ("ucca-deu", 0.995), ("eds-eng", 0.98)])
def test_hit_scir_oracle_reconstructs_corpus(mrp, tmp_path, data, corpus, min_f1):
    assert compute_oracle_f1(mrp, tmp_path, f"hit-scir/{corpus}", data / corpus / "dev.mrp.gz") >= min_f1


@pytest.mark.parametrize("path", AMR_FILES)
def test_stack_transformer_oracle_reconstructs_corpus(mrp, tmp_path, data, path):
    assert compute_oracle_smatch(mrp, tmp_path, f"stack-transformer/{Path(path).parent}", data / path) >= 0.99
