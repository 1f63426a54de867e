"""Subword tokenization into overlapping windows, with the alignment of words to subwords."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from tokenizers import Encoding, Tokenizer

from mrp_suite.errors import ModelError

_SENTENCEPIECE_SPACE = "▁"


class TokenizerProperties(msgspec.Struct, frozen=True):
    """What a tokenizer of Transformers knows in addition to its backend."""

    unknown_id: int | None
    padding_id: int | None
    special_ids: list[int]
    #: A float, because Transformers represents "unlimited" by an integer beyond 64 bits.
    max_length: float


class SerializedTokenizer(msgspec.Struct, frozen=True):
    """A `SubwordTokenizer` with its backend as JSON."""

    backend: str
    properties: TokenizerProperties


class SubwordTokenizer(NamedTuple):
    """A tokenizer that can be stored, and loaded without Transformers."""

    backend: Tokenizer
    properties: TokenizerProperties

    @classmethod
    def from_transformers(cls, tokenizer: Any) -> SubwordTokenizer:
        """Wrap the backend of a fast tokenizer."""
        ids = tokenizer.unk_token_id, tokenizer.pad_token_id, list(tokenizer.all_special_ids)
        return cls(tokenizer.backend_tokenizer, TokenizerProperties(*ids, float(tokenizer.model_max_length)))

    @classmethod
    def deserialize(cls, serialized: SerializedTokenizer) -> SubwordTokenizer:
        """Invert `serialize`."""
        return cls(Tokenizer.from_str(serialized.backend), serialized.properties)

    def serialize(self) -> SerializedTokenizer:
        """Return the storable form."""
        return SerializedTokenizer(self.backend.to_str(), self.properties)

    def encode_texts(self, texts: list[str]) -> list[Encoding]:
        """Tokenize `texts` without truncation or padding. A special token such as "[SEP]" in them is text."""
        self.backend.no_truncation()
        self.backend.no_padding()
        self.backend.encode_special_tokens = True
        encodings: list[Encoding] = self.backend.encode_batch(texts)
        return encodings


class SubwordWindows(NamedTuple):
    """The encoder inputs for a batch of sentences."""

    #: The subword ids of each window, special tokens included.
    windows: list[list[int]]
    #: For each word of each sentence, the indices of its subwords in the concatenation of all windows.
    subword_indices: list[list[int]]


class _TokenizedSentence(NamedTuple):
    #: The special tokens before and after `subword_ids`.
    prefix_ids: list[int]
    subword_ids: list[int]
    suffix_ids: list[int]
    #: Each word's indices into `subword_ids`.
    word_ranges: list[range]


def build_subword_windows(
    tokenizer: SubwordTokenizer,
    sentences: Sequence[Sequence[str]],
    max_length: int,
    *,
    keep_space_tokens: bool = True,
) -> SubwordWindows:
    """Tokenize sentences into subwords, and split long ones into overlapping windows.

    Adjacent words with no space between them may share a subword, such as `5%`, but never the unknown token.

    Args:
        tokenizer: The encoder's tokenizer.
        sentences: The word forms of each sentence, with their leading spaces.
        max_length: The maximum length of a window, special tokens included.
        keep_space_tokens: If false, drop the subwords that consist of a space only.

    Raises:
        ModelError: `max_length` does not exceed the number of special tokens.
    """
    result = SubwordWindows([], [])
    offset, unknown_id = 0, tokenizer.properties.unknown_id
    for forms, sentence in zip(sentences, _tokenize(tokenizer, sentences, keep_space_tokens), strict=True):
        if separated_forms := _separate_at_unknown_tokens(forms, sentence, unknown_id):
            [sentence] = _tokenize(tokenizer, [separated_forms], keep_space_tokens)
        prefix_ids, subword_ids, suffix_ids, word_ranges = sentence
        special_count = len(prefix_ids) + len(suffix_ids)
        if max_length <= special_count:
            raise ModelError(
                f"the encoder's maximum length ({max_length}) must exceed its {special_count} special tokens"
            )
        if not (special_count or subword_ids):
            # GPT-2 adds no special token, and a window cannot be empty.
            prefix_ids = [unknown_id or 0]
        sentence_offset = offset
        indices: list[int] = []
        for window, output_range in _compute_windows(len(subword_ids), max_length - special_count):
            result.windows.append(prefix_ids + subword_ids[window.start : window.stop] + suffix_ids)
            indices += (offset + len(prefix_ids) + index - window.start for index in output_range)
            offset += len(result.windows[-1])
        # A word without subwords, such as a zero-width space, takes the sentence's first vector.
        result.subword_indices.extend(
            indices[word_range.start : word_range.stop] or [sentence_offset] for word_range in word_ranges
        )
    return result


def _tokenize(
    tokenizer: SubwordTokenizer, sentences: Sequence[Sequence[str]], keep_space_tokens: bool
) -> Iterator[_TokenizedSentence]:
    encodings = tokenizer.encode_texts(["".join(forms) for forms in sentences])
    # A unigram model, such as XLM-R's, matches "</s>" or "<pad>" in its vocabulary regardless.
    unknown_id, special_ids = tokenizer.properties.unknown_id, tokenizer.properties.special_ids
    special_to_unknown_id = {} if unknown_id is None else dict.fromkeys(special_ids, unknown_id)
    dropped_id = None if keep_space_tokens else tokenizer.backend.token_to_id(_SENTENCEPIECE_SPACE)
    for forms, encoding in zip(sentences, encodings, strict=True):
        ids, spans, special_mask = encoding.ids, encoding.offsets, encoding.special_tokens_mask
        start = special_mask.index(0) if 0 in special_mask else len(ids)
        stop = start + special_mask.count(0)
        indices = [index for index in range(start, stop) if ids[index] != dropped_id]
        subword_ids = [special_to_unknown_id.get(ids[index], ids[index]) for index in indices]
        word_ranges = _align_words_to_subwords(forms, [spans[index] for index in indices])
        yield _TokenizedSentence(ids[:start], subword_ids, ids[stop:], word_ranges)


def _align_words_to_subwords(forms: Sequence[str], subword_spans: Sequence[tuple[int, int]]) -> list[range]:
    """Return, for each form, the indices of the subwords whose character spans overlap it."""
    starts, ends = [start for start, _ in subword_spans], [end for _, end in subword_spans]
    word_ranges, end = [], 0
    for form in forms:
        start, end = end + len(form) - len(form.lstrip()), end + len(form)
        word_ranges.append(range(bisect_right(ends, start), bisect_left(starts, end)))
    return word_ranges


def _separate_at_unknown_tokens(
    forms: Sequence[str], sentence: _TokenizedSentence, unknown_id: int | None
) -> list[str] | None:
    """Insert a space between forms that share the unknown token; return None if no forms do.

    BERT tokenizes `great😀` as one unknown token, so `great` would lose its vector.
    """
    _, subword_ids, _, word_ranges = sentence
    separated_forms = list(forms)
    for index in range(1, len(forms)):
        current, previous = word_ranges[index], word_ranges[index - 1]
        if current and current.start < previous.stop and subword_ids[current.start] == unknown_id:
            separated_forms[index] = f" {forms[index]}"
    return None if separated_forms == list(forms) else separated_forms


def _compute_windows(length: int, window_size: int) -> list[tuple[range, range]]:
    """Return each window's input range, and its output range: the subwords with the most context in it."""
    margin = window_size // 8
    windows, start = [], 0
    while (stop := start + window_size) < length:
        windows.append((range(start, stop), range(start and start + margin, stop - margin)))
        start += window_size - 2 * margin
    return [*windows, (range(start, length), range(start and start + margin, length))]
