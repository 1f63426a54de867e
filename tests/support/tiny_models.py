"""The sample corpus, and an encoder and configs that are small enough to train on it in a second or two."""

import json
import string
from pathlib import Path

lazy import torch
lazy import transformers

from mrp_suite.corpora.paths import resolve_data_path

TINY_TUPA_CONFIG = {
    "type": "tupa",
    "tokens": {"lemma_size": 16, "tag_size": 4},
    "input_size": 32,
    "lstm_size": 32,
    "lstm_layers": 1,
    "feature_size": 8,
    "mlp_size": 48,
    "dropout": 0.1,
    "mlp_dropout": 0.0,
}

TINY_GRAPH_BASED_CONFIG = {
    "type": "graph-based",
    "tokens": {"lemma_size": 16, "tag_size": 4},
    **dict.fromkeys(("input_size", "word_lstm_size", "node_lstm_size", "pair_size", "symbol_size"), 16),
    "word_lstm_layers": 1,
    "hidden_size": 32,
}


def get_sample_path(framework, split="train"):
    """Return the path of one split of the bundled sample corpus. SBN has one model-labelled file instead."""
    if framework == "sbn":
        return Path(__file__).parent / "sample.sbn"
    return resolve_data_path(f"corpus:sample/{framework}/{split}")


def write_config(path, encoder, frameworks=("ucca",), epochs=2, **overrides):
    """Write a config that trains a tiny TUPA on the sample corpus. `overrides` has dotted keys."""
    config = {
        "train_data_path": {name: str(get_sample_path(name)) for name in frameworks},
        "validation_data_path": {name: str(get_sample_path(name, "dev")) for name in frameworks},
        "model": {
            "encoder": {"type": "huggingface", "model_name": str(encoder), "precision": "float32"},
            "tasks": {name: {"framework": name, "parser": TINY_TUPA_CONFIG} for name in frameworks},
        },
        "data_loader": {"batch_tokens": 60},
        "trainer": {"num_epochs": epochs, "optimizer": {"lr": 0.01}, "precision": "float32", "device": "cpu"},
    }
    for dotted_key, value in overrides.items():
        *section_names, key = dotted_key.split(".")
        section = config
        for name in section_names:
            section = section.setdefault(name, {})
        section[key] = value
    path.write_text(json.dumps(config))
    return path


def save_tiny_encoder(directory):
    """Save a randomly initialized four-layer BERT whose subwords are single characters."""
    torch.set_num_threads(1)  # tensors this small gain nothing from more threads
    torch.manual_seed(0)
    characters = string.ascii_letters + string.digits + string.punctuation
    special_tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    subwords = [*special_tokens, *characters, *(f"##{character}" for character in characters)]
    vocabulary = {subword: index for index, subword in enumerate(subwords)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(directory)
    sizes = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(subwords), max_position_embeddings=130, **sizes)
    transformers.BertModel(config).save_pretrained(directory)
    return directory
