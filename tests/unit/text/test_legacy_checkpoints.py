"""Checkpoints in PyTorch's non-zip format."""

import pickle
from collections import OrderedDict
from fractions import Fraction

import pytest
import torch

from mrp_suite.text.legacy_checkpoints import accept_legacy_checkpoints

pytestmark = pytest.mark.slow


def save_legacy_checkpoint(value, path):
    torch.save(value, path, _use_new_zipfile_serialization=False)
    return path


def test_tensors_and_plain_values_are_unchanged(tmp_path):
    matrix = torch.arange(12.0).reshape(3, 4)
    tensors = OrderedDict(matrix=matrix, view=matrix[1:, ::2], empty=torch.empty(0))
    tensors |= {str(dtype): matrix.to(dtype) for dtype in (torch.half, torch.double, torch.long, torch.bool)}
    config = {"words": [f"wörd{index}" for index in range(300)], "none": (None,), "bytes": b"\x80Q"}
    path = save_legacy_checkpoint({"config": config, "tensors": tensors}, tmp_path / "model.pt")
    original_load = torch.load
    with accept_legacy_checkpoints():
        loaded = torch.load(path, lambda storage, _: storage, weights_only=True)
    torch.testing.assert_close(loaded["tensors"], tensors, rtol=0, atol=0)
    assert loaded["config"] == config
    assert torch.load is original_load


def test_zip_checkpoint_loads_unchanged(tmp_path):
    torch.save({"size": 3}, tmp_path / "model.pt")
    with accept_legacy_checkpoints():
        assert torch.load(tmp_path / "model.pt", weights_only=True) == {"size": 3}


def test_class_outside_allowlist_is_rejected(tmp_path):
    path = save_legacy_checkpoint({"ratio": Fraction(1, 2)}, tmp_path / "model.pt")
    with accept_legacy_checkpoints(), pytest.raises(pickle.UnpicklingError, match="Fraction"):
        torch.load(path, weights_only=False)


def test_truncated_checkpoint_is_rejected(tmp_path):
    path = save_legacy_checkpoint(torch.ones(100), tmp_path / "model.pt")
    path.write_bytes(path.read_bytes()[:-10])
    with accept_legacy_checkpoints(), pytest.raises(ValueError, match="truncated"):
        torch.load(path, weights_only=True)
