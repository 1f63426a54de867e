"""Conversion of inputs into requests (a tokenized sentence and its tasks), and of requests into chunks."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mrp_suite.errors import DataError
from mrp_suite.graph import Graph, Token
from mrp_suite.inference.inputs import Input, validate_input
from mrp_suite.inference.task_selection import get_default_language, select_input_tasks, supports_language
from mrp_suite.neural.model import Model, Task
from mrp_suite.text.companion import Companion
from mrp_suite.text.documents import (
    DocumentSentence,
    Origin,
    convert_spacy_sentence,
    is_spacy_text,
    list_spacy_sentences,
)
from mrp_suite.text.glossary import apply_glossary
from mrp_suite.text.input_checks import LanguageCheck
from mrp_suite.text.sentences import Sentence, build_bounded_sentence
from mrp_suite.text.tokenizer import build_tokens_from_words
from mrp_suite.text.tokenizer_spec import TokenizerSpecs
from mrp_suite.utils.hashing import compute_digest
from mrp_suite.utils.languages import normalize_language_code

# Inputs are read, and sorted by length, this many batches at a time.
_BATCHES_PER_CHUNK = 5
# Estimates the size of a sentence that is too long to be tokenized.
_CHARACTERS_PER_TOKEN = 5

logger = logging.getLogger(__name__)


class Request(NamedTuple):
    """One sentence to parse. Journals store digests of the first four fields, which must not change.

    Attributes:
        sentence: The tokenized sentence.
        task_names: The tasks to run; names, so that a request can be sent to another process.
        has_auto_id: Whether the sentence's id is only its position in the input.
        is_pretokenized: Whether the caller supplied the tokens, which then are not split further.
        origin: The position of the sentence in its document.
    """

    sentence: Sentence
    task_names: list[str]
    has_auto_id: bool
    is_pretokenized: bool = False
    origin: Origin | None = None


#: Requests that are sorted by length and batched together.
type Chunk = list[Request]


def build_requests(
    inputs: Iterable[Input],
    tasks: Sequence[Task],
    language: str | None,
    companion: Companion | None,
    tokenizers: TokenizerSpecs,
) -> Iterator[Request]:
    """Yield a request for each input that one of `tasks` supports, and log a count of the others.

    Args:
        inputs: Texts, token lists, graphs, sentences of documents, or spaCy documents.
        tasks: The tasks that may be selected.
        language: The language of inputs that specify none; by default the selected task's first.
        companion: Supplies tokens, lemmas and tags by id.
        tokenizers: The tokenizers that the model was trained with.

    Raises:
        DataError: If `tasks` support none of the inputs.
    """
    skipped_counts: Counter[str] = Counter()
    request_count = untagged_count = 0
    language_check = LanguageCheck()
    if language and not any(supports_language(task, language) for task in tasks):
        trained_languages = ", ".join(dict.fromkeys(code for task in tasks for code in task.languages))
        logger.warning(f"The model was trained for {trained_languages}, and may parse {language} badly.")
    for position, item in enumerate(_expand_spacy_texts(inputs), 1):
        validate_input(item, position)
        input_graph = _build_input_graph(item, position, language)
        input_tasks = select_input_tasks(input_graph, tasks, language, skipped_counts)
        if not input_tasks:
            continue
        input_language = input_graph.language or get_default_language(input_tasks, language)
        uses_tags = any(task.parser.uses_tags for task in input_tasks)
        is_pretokenized = True
        if isinstance(item, DocumentSentence) and item.tokens is not None:
            tokens = _build_document_tokens(item, input_language, tokenizers, uses_tags)
            sentence = Sentence(input_graph.id, input_language, item.input, tokens)
        elif isinstance(item, str | Graph | DocumentSentence):
            text_graph = Graph(input_graph.id, input=item if isinstance(item, str) else item.input)
            sentence = build_bounded_sentence(text_graph, input_language, companion, tokenizers)
            is_pretokenized = False
        else:
            text, tokens = build_tokens_from_words(item, input_language, tokenizers)
            sentence = Sentence(input_graph.id, input_language, text, tokens)
        request_count += 1
        if not input_graph.language and not language:
            language_check.add_sentence(sentence)
        if uses_tags and sentence.tokens:
            untagged_count += not any(token.upos or token.xpos for token in sentence.tokens)
        yield Request(
            sentence,
            [task.name for task in input_tasks],
            has_auto_id=getattr(item, "id", None) is None,
            is_pretokenized=is_pretokenized,
            origin=item.origin if isinstance(item, DocumentSentence) else None,
        )
    language_check.flush()
    if untagged_count:
        logger.warning(
            f"The model was trained with companion tags; {untagged_count} inputs were parsed without any."
        )
    if skipped_counts:
        summary = ", ".join(f"{count} for {target}" for target, count in skipped_counts.items())
        if not request_count:
            raise DataError(f"the model was trained for none of the inputs ({summary})")
        logger.warning(f"Skipped requests that no selected task was trained for: {summary}.")


def _expand_spacy_texts(inputs: Iterable[Input]) -> Iterator[Input]:
    """Replace each spaCy `Doc` or `Span` with its sentences; its position names their document."""
    for position, item in enumerate(inputs, 1):
        if is_spacy_text(item):
            spans = list_spacy_sentences(item)
            yield from filter(None, (convert_spacy_sentence(span, str(position)) for span in spans))
        else:
            yield item


def _build_input_graph(item: Input, position: int, language: str | None) -> Graph:
    """Return a graph with the id, language and targets of `item`. `language` overrides a document's."""
    if isinstance(item, DocumentSentence):
        return Graph(
            item.id or str(position), language=None if language else normalize_language_code(item.language)
        )
    return item if isinstance(item, Graph) else Graph(str(position))


def _build_document_tokens(
    sentence: DocumentSentence, language: str | None, tokenizers: TokenizerSpecs, uses_tags: bool
) -> list[Token]:
    """Return the supplied tokens, lemmatized as in training, and with their tags only if `uses_tags`."""
    spans = sentence.tokens or []
    words = [sentence.input[anchor.start : anchor.end] for anchor, _, _ in spans]
    tokens = []
    for token, (anchor, upos, xpos) in zip(
        build_tokens_from_words(words, language, tokenizers)[1], spans, strict=True
    ):
        tags = {"upos": upos, "xpos": xpos} if uses_tags else {}
        tokens.append(replace(token, start=anchor.start, end=anchor.end, **tags))
    return tokens


def record_origins(chunk: Sequence[Request], graphs: Sequence[Graph]) -> None:
    """Store each request's origin in its `graphs`, which has one graph per request and task, in order."""
    origins = (request.origin for request in chunk for _ in request.task_names)
    for graph, origin in zip(graphs, origins, strict=True):
        if origin:
            graph.extra = {**(graph.extra or {}), **origin._asdict()}


def compute_chunk_digest(chunk: Chunk) -> str:
    """Return the digest that a journal stores. It omits the origins, on which no prediction depends."""
    return compute_digest([request[:4] for request in chunk])


def build_chunks(requests: Iterable[Request], model: Model, batch_tokens: int) -> Iterator[Chunk]:
    """Apply the model's glossary and token splitter, and group the requests into chunks of a few batches."""
    chunk: Chunk = []
    token_count = 0
    for request in requests:
        sentence = apply_glossary(request.sentence, model.glossary)
        if not request.is_pretokenized:
            sentence = model.token_splitter(sentence)
        chunk.append(request._replace(sentence=sentence))
        token_count += (len(sentence.tokens) or len(sentence.text) // _CHARACTERS_PER_TOKEN) + 1
        if token_count >= _BATCHES_PER_CHUNK * batch_tokens:
            yield chunk
            chunk, token_count = [], 0
    if chunk:
        yield chunk
