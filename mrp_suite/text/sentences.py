"""Tokenized sentences, the input of parsers, and the limits on their length."""

from typing import NamedTuple

from mrp_suite.errors import DataError
from mrp_suite.graph import Graph, Token
from mrp_suite.text.companion import Companion
from mrp_suite.text.tokenizer import tokenize
from mrp_suite.text.tokenizer_spec import TokenizerSpecs

# Time and memory are superlinear in the sentence length, in both training and prediction.
MAX_TOKENS = 1000
MAX_CHARACTERS = 20_000


class Sentence(NamedTuple):
    """A sentence with tokens that are anchored in `text`."""

    id: str
    language: str | None
    text: str
    tokens: list[Token]


def build_sentence(
    graph: Graph,
    language: str | None,
    companion: Companion | None = None,
    tokenizers: TokenizerSpecs | None = None,
) -> Sentence:
    """Tokenize the input of a graph.

    Args:
        graph: Only its `id` and `input` are read.
        language: The language of the sentence.
        companion: If set, supplies the tokens instead of the tokenizer.
        tokenizers: A model's tokenizers, which override the defaults.

    Raises:
        DataError: `graph` has no input, or `companion` has no matching sentence.
    """
    if graph.input is None:
        raise DataError(f"graph {graph.id} has no input text")
    if companion is None or not graph.input.strip():
        return Sentence(graph.id, language, graph.input, tokenize(graph.input, language, tokenizers))
    tokens = companion.get_tokens(Graph(graph.id, language=language, input=graph.input))
    if tokens is None:
        raise DataError(f"the companion data has no sentence with the id {graph.id}")
    return Sentence(graph.id, language, graph.input, tokens)


def build_bounded_sentence(
    graph: Graph, language: str | None, companion: Companion | None, tokenizers: TokenizerSpecs | None = None
) -> Sentence:
    """Call `build_sentence`, but skip tokenization if the input exceeds `MAX_CHARACTERS`."""
    if graph.input and len(graph.input) > MAX_CHARACTERS:
        return Sentence(graph.id, language, graph.input, [])
    return build_sentence(graph, language, companion, tokenizers)


def get_length_violation(sentence: Sentence) -> str | None:
    """Return a message if `sentence` exceeds `MAX_CHARACTERS` or `MAX_TOKENS`, else None."""
    if len(sentence.text) > MAX_CHARACTERS:
        return f"it has {len(sentence.text):,} characters, and the limit is {MAX_CHARACTERS:,}"
    if len(sentence.tokens) > MAX_TOKENS:
        return f"it has {len(sentence.tokens):,} tokens, and the limit is {MAX_TOKENS:,}"
    return None
