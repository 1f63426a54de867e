"""Semantic similarity of concepts. This is the only scoring module that imports torch."""

from collections.abc import Sequence

import torch

from mrp_frameworks.amr.metrics.triples import strip_sense
from mrp_suite.encoders.huggingface import HuggingFaceEncoder, HuggingFaceSettings
from mrp_suite.graph import Token


def compute_similarities(concept_pairs: Sequence[tuple[str, str]], model_name: str) -> list[float]:
    """Return the cosine similarity of each pair of concepts.

    Args:
        concept_pairs: Each concept is encoded without context, and as words: `sit-down-02` as `sit down`.
        model_name: The hub name or the directory of a Hugging Face encoder.
    """
    encoder = HuggingFaceEncoder(HuggingFaceSettings(model_name, layers=[-1], precision="float32"))
    concepts = sorted({concept for pair in concept_pairs for concept in pair})
    if not concepts:
        return []
    # One token for a whole concept gives the mean of its subwords. Excluding the special tokens, which all
    # inputs share, lowers the similarity of unrelated words.
    phrases = (strip_sense(concept).replace("-", " ") for concept in concepts)
    with torch.inference_mode():
        outputs = encoder([[Token(phrase, 0, len(phrase), phrase)] for phrase in phrases])
    vectors = dict(zip(concepts, outputs, strict=True))  # each (1, 1, hidden_size)
    return [
        float(torch.cosine_similarity(vectors[first], vectors[second], dim=-1))
        for first, second in concept_pairs
    ]
