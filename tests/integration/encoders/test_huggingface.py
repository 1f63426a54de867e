import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from mrp_suite.errors import ConfigError, ModelError
from support.encoders import build_encoder, build_tokens


def test_word_vectors_pool_subwords_of_selected_layers(tiny_encoder):
    inputs = transformers.AutoTokenizer.from_pretrained(tiny_encoder)("an owl", return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(tiny_encoder)
    hidden_states = model(**inputs, output_hidden_states=True).hidden_states
    subwords = torch.stack([hidden_states[layer][0, 3:6] for layer in (1, -1)], 1)
    expected = {"sum": subwords.sum(0), "mean": subwords.mean(0), "first": subwords[0], "last": subwords[-1]}
    batch = [build_tokens("a", "much", "longer", "one"), build_tokens("an", "owl")]
    for pooling, expected_vector in expected.items():
        encoder = build_encoder(tiny_encoder, layers=[1, -1], piece_pooling=pooling)
        torch.testing.assert_close(encoder(batch)[1][1], expected_vector)
    [mean] = build_encoder(tiny_encoder, layers="all", layer_pooling="mean")(batch[1:])
    torch.testing.assert_close(mean[1, 0], torch.cat(hidden_states)[:, 3:6].mean((0, 1)))


def test_long_sentence_and_word_without_subwords_get_vectors(tiny_encoder):
    sentences = [build_tokens(*["word"] * 599, "\u200b"), build_tokens("\u200b")]
    long_vectors, invisible_vectors = build_encoder(tiny_encoder)(sentences)
    assert long_vectors.shape == (600, 4, 16)
    assert long_vectors.abs().sum((1, 2)).min() > 0
    assert invisible_vectors.abs().sum() > 0


def test_invalid_settings_are_rejected(tiny_encoder, tmp_path):
    with pytest.raises(ConfigError, match="layers 0 to 4"):
        build_encoder(tiny_encoder, layers=[9])
    with pytest.raises(ModelError, match="cannot load the encoder"):
        build_encoder(tmp_path)


def remove_tokenizer(directory):
    for file in directory.glob("tokenizer*"):
        file.unlink()


def rename_weights(directory):
    path = directory / "model.safetensors"
    save_file({f"module.{name}": tensor.clone() for name, tensor in load_file(path).items()}, path)


@pytest.mark.parametrize("trainable", [False, True])
@pytest.mark.parametrize(
    ("corrupt_files", "message"),
    [
        (remove_tokenizer, "no vocabulary"),
        (rename_weights, "lack 69 weights"),
        (lambda directory: (directory / "model.safetensors").write_text("a Git LFS pointer"), "header"),
    ],
)
def test_incomplete_encoder_is_rejected(tiny_encoder, tmp_path, corrupt_files, message, trainable):
    directory = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    corrupt_files(directory)
    with pytest.raises(ModelError, match=message):
        build_encoder(directory, train_parameters=trainable)([build_tokens("owl")])


def test_bundled_setting_is_rejected_outside_saved_model(tiny_encoder):
    with pytest.raises(ConfigError, match="only for saved models"):
        build_encoder(tiny_encoder, train_parameters=True, bundled=True)


def test_loading_adapters_replaces_the_merged_weights(tiny_encoder):
    sentences = [build_tokens("an", "owl")]
    source, target = (build_encoder(tiny_encoder, adapter_rank=2).eval() for _ in range(2))
    [pretrained] = target(sentences)
    for weight in source.adapters.up:
        torch.nn.init.normal_(weight)
    target.load_state_dict(source.state_dict())
    assert all(key.startswith("adapters.") for key in source.state_dict())
    assert torch.equal(target(sentences)[0], source(sentences)[0])
    assert not torch.allclose(target(sentences)[0], pretrained)


def test_adapters_conflict_with_full_fine_tuning(tiny_encoder):
    with pytest.raises(ConfigError, match="adapter_rank=2 conflicts with train_parameters"):
        build_encoder(tiny_encoder, adapter_rank=2, train_parameters=True)
