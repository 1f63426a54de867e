"""The migration of single keys. `integration/stored_models` migrates whole files written by the release."""

import pytest
import torch
from safetensors.torch import save_file
from torch import nn

from mrp_suite.config.schema import ModelConfig, TaskConfig
from mrp_suite.errors import ModelError
from mrp_suite.neural.layers import BiLSTM
from mrp_suite.storage.migrations import FORMAT_VERSION, migrate_vocabularies, migrate_weight_key
from mrp_suite.storage.tensors import convert_to_float16, read_header, read_weights, save_weights


class CustomBiLSTM(BiLSTM):
    pass


class NodeDecoder(nn.Module):
    """A third-party module whose class and attribute names also occur in the migration tables."""

    def __init__(self):
        super().__init__()
        self.hidden = nn.Linear(2, 2)
        self.forwards = nn.ModuleList([CustomBiLSTM(2, 2, 1, 0.0)])


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("hidden.weight", "hidden.weight"),
        ("forwards.0.forwards.0.weight_ih_l0", "forwards.0.forward_layers.0.weight_ih_l0"),
        ("missing.forwards.weight", "missing.forwards.weight"),
    ],
)
def test_only_keys_of_builtin_layers_are_migrated(key, expected):
    assert migrate_weight_key(key, NodeDecoder()) == expected


def test_vocabulary_migration_keeps_order_and_lemmas_and_is_idempotent():
    config = ModelConfig(encoder={}, tasks={"task": TaskConfig(framework="eds", parser="tupa")})
    lemma_counts = {"words": {"inventory": 1}}
    stored = {"inventory": {"labels": ["a"]}, "words": {"repeated": [2]}, "label_entries": lemma_counts}
    migrated = migrate_vocabularies({"task": stored}, config)
    assert list(migrated["task"].items()) == [
        ("labels", {"node_labels": ["a"]}),
        ("tokens", {"frequent_counts": [2]}),
        ("label_lemma_counts", lemma_counts),
    ]
    assert migrate_vocabularies(migrated, config) == migrated


def test_float16_conversion_keeps_format_version(tmp_path):
    model, path = nn.Linear(2, 2), tmp_path / "weights.safetensors"
    save_file(model.state_dict(), path)
    path.write_bytes(convert_to_float16(path))
    assert read_header(path).format_version == 1
    save_weights(model, path)
    path.write_bytes(convert_to_float16(path))
    assert read_header(path).format_version == FORMAT_VERSION


def test_newer_tensor_file_is_rejected(tmp_path):
    path = tmp_path / "weights.safetensors"
    save_file({"weight": torch.ones(1)}, path, {"format_version": str(FORMAT_VERSION + 1)})
    with pytest.raises(ModelError, match="upgrade MRP Suite"):
        read_weights(path, nn.Module())
