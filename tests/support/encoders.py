"""Helpers for tests of the Hugging Face encoder."""

from mrp_suite import config
from mrp_suite.text.tokenizer import build_tokens_from_words


def build_encoder(model_name, export_directory=None, /, **settings):
    defaults = {"type": "huggingface", "model_name": str(model_name), "precision": "float32"}
    return config.build("encoder", defaults | settings, export_directory)


def build_tokens(*words):
    return build_tokens_from_words(words, None)[1]
