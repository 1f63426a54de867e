"""Embeddings of a token's lemma, part-of-speech tags, shape and suffix."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from unicodedata import category

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor, nn

from mrp_suite.config import Count, Fraction, Settings
from mrp_suite.graph import Token
from mrp_suite.neural.parser import RowKeys

LEMMA, UPOS, XPOS, SHAPE, SUFFIX = range(5)
UNKNOWN_ID = 0


class TokenSettings(Settings, frozen=True):
    """The `tokens` section of a parser's config."""

    lemma_size: Count = 100
    #: The embedding size of tags, suffixes and shapes. A shape encodes punctuation, case and digits.
    tag_size: Count = 20
    word_dropout: Fraction = 0.2
    #: The fraction of training sentences whose tags are dropped, so that the model also works without tags.
    tag_dropout: Fraction = 0.3


@lru_cache(maxsize=2**16)
def _get_word_shape(form: str) -> str:
    categories = [key for key, _ in groupby(map(category, form))]
    return form if len(form) == 1 and not form.isalnum() else "".join(categories[:3])


def _extract_features(token: Token) -> tuple[str | None, ...]:
    return token.lemma.lower(), token.upos, token.xpos, _get_word_shape(token.form), token.form[-2:].lower()


class TokenVocabulary(Struct, dict=True):
    """The training values of each token feature."""

    #: For each feature, its values in descending order of frequency.
    values: list[list[str]]
    #: For each feature, the number of values that occurred more than once.
    frequent_counts: list[int]

    @classmethod
    def from_sentences(cls, sentences: Sequence[Sequence[Token]]) -> TokenVocabulary:
        """Build the vocabulary of training sentences."""
        columns = zip(*(_extract_features(token) for tokens in sentences for token in tokens), strict=True)
        counters = [Counter(value for value in column if value is not None) for column in columns]
        values = [[value for value, _ in counter.most_common()] for counter in counters]
        return cls(values, [sum(count > 1 for count in counter.values()) for counter in counters])

    def merge_with(self, other: TokenVocabulary) -> TokenVocabulary:
        """Return the union of both vocabularies, with the frequent values of either first."""
        values, frequent_counts = [], []
        for old_values, old_count, new_values, new_count in zip(
            self.values, self.frequent_counts, other.values, other.frequent_counts, strict=True
        ):
            frequent_values = dict.fromkeys(old_values[:old_count] + new_values[:new_count])
            values.append(list(frequent_values | dict.fromkeys(old_values + new_values)))
            frequent_counts.append(len(frequent_values))
        return TokenVocabulary(values, frequent_counts)

    @cached_property
    def _value_to_id(self) -> list[dict[str | None, int]]:
        return [{value: index for index, value in enumerate(values, 1)} for values in self.values]

    @property
    def has_tags(self) -> bool:
        """Whether the training data had part-of-speech tags."""
        return bool(self.values[UPOS] or self.values[XPOS])

    def encode_tokens(self, tokens: Sequence[Token]) -> np.ndarray:
        """Return the feature ids of `tokens`, (token_count, feature_count)."""
        rows = [
            [
                value_to_id.get(value, UNKNOWN_ID)
                for value_to_id, value in zip(self._value_to_id, _extract_features(token), strict=True)
            ]
            for token in tokens
        ]
        return np.array(rows, np.int32)


class TokenEmbedder(nn.Module):
    """Concatenates the embeddings of the token features that the training data had."""

    def __init__(self, settings: TokenSettings, vocabulary: TokenVocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        self.features = [feature for feature, values in enumerate(vocabulary.values) if values]
        sizes = [settings.lemma_size if feature == LEMMA else settings.tag_size for feature in self.features]
        self.output_size = sum(sizes)
        self.embeddings = nn.ParameterList(
            0.3 * torch.randn(vocabulary.frequent_counts[feature] + 1, size)
            for feature, size in zip(self.features, sizes, strict=True)
        )

    def get_row_keys(self, prefix: str) -> RowKeys:
        """Return the entries for `Parser.get_row_keys`; `prefix` is this module's path in the parser."""
        values, frequent_counts = self.vocabulary.values, self.vocabulary.frequent_counts
        return {
            f"{prefix}.embeddings.{index}": [
                None,
                *((feature, value) for value in values[feature][: frequent_counts[feature]]),
            ]
            for index, feature in enumerate(self.features)
        }

    def forward(self, token_ids: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        """Embed a batch of sentences.

        Args:
            token_ids: The result of `TokenVocabulary.encode_tokens` for each sentence.

        Returns:
            The embeddings, (batch_size, seq_len, output_size), and the lemma ids before dropout,
            (batch_size, seq_len).
        """
        device = self.embeddings[0].device
        ids = nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, token_ids)), batch_first=True)
        ids = ids.to(device, torch.long)  # (batch_size, seq_len, feature_count)
        masked_ids = ids.clone()
        if self.training:
            masked_ids[..., LEMMA] *= torch.rand(ids.shape[:2], device=device) >= self.settings.word_dropout
            keep_tags = torch.rand(len(ids), 1, 1, device=device) >= self.settings.tag_dropout
            masked_ids[..., UPOS : XPOS + 1] *= keep_tags
        embedded = []
        for feature, weight in zip(self.features, self.embeddings, strict=True):
            column = masked_ids[..., feature]
            # Singletons map to the unknown id, which trains its embedding.
            embedded.append(nn.functional.embedding(column.where(column < len(weight), UNKNOWN_ID), weight))
        return torch.cat(embedded, -1), ids[..., LEMMA]
