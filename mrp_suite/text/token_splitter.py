"""Token splitting, for corpora whose anchors end inside tokens, as in the compounds of German UCCA.

The model is a logistic regression over the character n-grams on either side of each offset in a word.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
lazy from scipy import optimize, sparse, special

from mrp_suite.graph import Anchor, Graph
from mrp_suite.graph.anchors import split_tokens_at_anchors
from mrp_suite.text.sentences import Sentence
from mrp_suite.text.tokenizer import normalize_with_offsets
from mrp_suite.utils.languages import get_for_language, normalize_language_code

#: The weight of each feature, by language.
type SplitWeights = dict[str, dict[str, float]]

_BIAS_FEATURE = ""
_L2_PENALTY = 0.3
# Negative, because a missed split costs a parser more tuples than a spurious one.
_LOGIT_THRESHOLD = -0.5
# Longer tokens are not words, and feature extraction is quadratic in the length.
_MAX_WORD_LENGTH = 50


def _get_character_class(character: str) -> str:
    if character.isdigit():
        return "9"
    return "A" if character.isupper() else "a" if character.isalpha() else character


def _extract_features(word: str, offset: int) -> list[str]:
    """Return the features of a split at `offset`. Saved models store their weights by these names."""
    left, right = word[:offset].lower(), word[offset:].lower()
    first_class, left_class, right_class = (_get_character_class(word[i]) for i in (0, offset - 1, offset))
    features = [_BIAS_FEATURE, f"^{left}|", f"|{right}$", f"^{left}|{right}$"]
    features += [ngram for size in (2, 3, 4) for ngram in (f"{left[-size:]}|", f"|{right[:size]}")]
    features += [f"{left[-size:]}|{right[:size]}" for size in (1, 2)]
    features.append(f"kinds {first_class} {left_class} {right_class}")
    features.append(f"sizes {first_class} {min(offset, 6)} {min(len(word) - offset, 6)}")
    return list(dict.fromkeys(features))


def _get_candidate_offsets(word: str) -> range:
    return range(1, len(word) if len(word) <= _MAX_WORD_LENGTH else 0)


def train_token_splitter(corpus: Iterable[tuple[Graph, Sentence]]) -> SplitWeights:
    """Return weights for each language in which some anchor starts or ends inside a token."""
    word_counts: dict[str, Counter[str]] = {}
    split_counts: dict[str, Counter[tuple[str, int]]] = {}
    for graph, sentence in corpus:
        language = normalize_language_code(sentence.language) or ""
        word_counts.setdefault(language, Counter())
        split_counts.setdefault(language, Counter())
        anchors = [anchor for node in graph.nodes for anchor in node.anchors]
        boundaries = {offset for anchor in anchors for offset in (anchor.start, anchor.end)}
        for token in sentence.tokens if boundaries else ():
            word, original_offsets = normalize_with_offsets(sentence.text[token.start : token.end])
            word_counts[language][word] += 1
            split_counts[language].update(
                (word, offset)
                for offset in _get_candidate_offsets(word)
                if token.start + original_offsets[offset] in boundaries
            )
    return {
        language: _fit_weights(word_counts[language], counts)
        for language, counts in split_counts.items()
        if counts
    }


def _fit_weights(word_counts: Counter[str], split_counts: Counter[tuple[str, int]]) -> dict[str, float]:
    # Only the features of observed splits get a weight, which keeps the model small.
    features = sorted({feature for split in split_counts for feature in _extract_features(*split)})
    feature_to_index = {feature: index for index, feature in enumerate(features)}
    samples = [(word, offset) for word in word_counts for offset in _get_candidate_offsets(word)]
    rows = [
        [feature_to_index[feature] for feature in _extract_features(*sample) if feature in feature_to_index]
        for sample in samples
    ]
    row_starts = np.cumsum([0, *map(len, rows)])
    design_matrix = sparse.csr_array(
        (np.ones(row_starts[-1]), np.concatenate(rows), row_starts), (len(rows), len(features))
    )
    sample_counts = np.array([word_counts[word] for word, _ in samples])
    targets = np.array([split_counts[sample] for sample in samples]) / sample_counts
    sample_weights = np.sqrt(sample_counts)  # sublinear, because unseen words resemble rare ones
    penalties = np.array([0 if feature == _BIAS_FEATURE else _L2_PENALTY for feature in features])

    def compute_loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = design_matrix @ weights
        loss = sample_weights @ (np.logaddexp(0, logits) - targets * logits) + penalties @ weights**2 / 2
        residuals = sample_weights * (special.expit(logits) - targets)
        return loss, design_matrix.T @ residuals + penalties * weights

    result = optimize.minimize(
        compute_loss_and_gradient, np.zeros(len(features)), jac=True, method="L-BFGS-B"
    )
    return dict(zip(features, result.x.round(2).tolist(), strict=True))


class TokenSplitter:
    """Splits tokens with the weights from `train_token_splitter`."""

    def __init__(self, weights: SplitWeights) -> None:
        self.weights = weights
        self._get_split_offsets = lru_cache(maxsize=2**16)(self._predict_split_offsets)

    def __call__(self, sentence: Sentence) -> Sentence:
        """Return `sentence` with split tokens, or unchanged if its language has no weights."""
        if (language := get_for_language({code: code for code in self.weights}, sentence.language)) is None:
            return sentence
        anchors = []
        for token in sentence.tokens:
            word, original_offsets = normalize_with_offsets(sentence.text[token.start : token.end])
            for offset in self._get_split_offsets(word, language):
                anchors.append(Anchor(token.start + original_offsets[offset], token.end))
        return sentence._replace(tokens=split_tokens_at_anchors(sentence.tokens, anchors, sentence.text))

    def _predict_split_offsets(self, word: str, language: str) -> list[int]:
        weights = self.weights[language]
        return [
            offset
            for offset in _get_candidate_offsets(word)
            if sum(weights.get(feature, 0) for feature in _extract_features(word, offset)) > _LOGIT_THRESHOLD
        ]
