"""Sentences that keep their position in a document: running text, or a spaCy `Doc`."""

import io
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TextIO

from msgspec import Struct

from mrp_suite.graph import Anchor
from mrp_suite.text.sentence_splitter import locate_sentences


class Origin(NamedTuple):
    """The position of a sentence, in code points. The field names are its keys in `Graph.extra`."""

    document: str
    document_start: int
    document_end: int


class TaggedSpan(NamedTuple):
    """A token that the caller supplied."""

    anchor: Anchor
    upos: str | None
    xpos: str | None


class DocumentSentence(Struct, frozen=True):
    """A sentence of a document, as an input of a parser.

    Attributes:
        input: The text, as in a `Graph`.
        origin: Its position.
        id: By default, its position among all inputs.
        language: The language of the document, if it is known.
        tokens: If set, replaces the model's tokenization.
    """

    input: str
    origin: Origin
    id: str | None = None
    language: str | None = None
    tokens: list[TaggedSpan] | None = None


def split_document(stream: TextIO, document: str, language: str | None) -> Iterator[DocumentSentence]:
    """Yield the sentences of the running text in `stream`, whose name is `document`."""
    for text, span in locate_sentences(stream, language):
        yield DocumentSentence(text, Origin(document, span.start, span.end))


def is_spacy_text(item: object) -> bool:
    """Return whether `item` is a spaCy `Doc` or `Span`, without importing spaCy."""
    module = sys.modules.get("spacy.tokens")
    return module is not None and isinstance(item, module.Doc | module.Span)


def list_spacy_sentences(text: Any) -> list[Any]:
    """Return the sentence spans of a `Doc`, which is split here if it has no boundaries; a `Span` is one."""
    if not isinstance(text, sys.modules["spacy.tokens"].Doc):
        return [text]
    if text.has_annotation("SENT_START"):
        return list(text.sents)
    offsets = {span.start for _, span in locate_sentences(io.StringIO(text.text), text.lang_ or None)}
    offsets.discard(min(offsets, default=0))  # leading whitespace belongs to the first sentence
    indices = [0, *(token.i for token in text if token.idx in offsets), len(text)]
    return [text[start:end] for start, end in pairwise(indices)]


def convert_spacy_sentence(span: Any, document: str) -> DocumentSentence | None:
    """Return the sentence of a `Span` without its whitespace tokens, or None if it has no others."""
    if not (tokens := [token for token in span if not token.is_space]):
        return None
    start, end = tokens[0].idx, tokens[-1].idx + len(tokens[-1])
    return DocumentSentence(
        span.doc[tokens[0].i : tokens[-1].i + 1].text,
        Origin(document, start, end),
        language=None if span.doc.lang_ in ("", "xx") else span.doc.lang_,
        tokens=[
            TaggedSpan(
                Anchor(token.idx - start, token.idx - start + len(token)),
                token.pos_ or None,
                token.tag_ or None,
            )
            for token in tokens
        ],
    )
