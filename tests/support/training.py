"""Helpers for tests that train models."""

import torch
from safetensors.torch import load_file

from support.tiny_models import get_sample_path

#: Flags that train on eight graphs.
SMALL_CORPUS_FLAGS = ("--train", get_sample_path("ucca", "dev"))


def load_weights(directory, file_name="weights.safetensors"):
    return load_file(directory / file_name)


def are_weights_equal(first, second):
    return first.keys() == second.keys() and all(torch.equal(first[key], second[key]) for key in first)
