"""Validation and reading of parser inputs: graphs, one sentence per line, or running text."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from operator import attrgetter
from pathlib import Path
from typing import TextIO, cast

from msgspec.structs import replace

from mrp_suite.errors import DataError, Location, UsageError
from mrp_suite.formats import read_with_locations
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.detection import find_input_files
from mrp_suite.formats.streams import get_stream_name
from mrp_suite.formats.text import TextFormat
from mrp_suite.graph import Graph
from mrp_suite.text.documents import DocumentSentence, is_spacy_text, split_document
from mrp_suite.text.input_checks import check_for_prose
from mrp_suite.utils.duplicates import DuplicateIndex
from mrp_suite.utils.files import STANDARD_STREAM, get_display_name, open_text
from mrp_suite.utils.languages import normalize_language_code

#: Raw text, its tokens, or a graph, of which only `id`, `input`, `language` and `targets` are read.
#: A spaCy `Doc` or `Span` is accepted too, and becomes a `DocumentSentence` for each of its sentences.
type Input = str | Sequence[str] | Graph | DocumentSentence


def validate_input(item: object, position: int) -> None:
    """Check that `item`, the input at the 1-based `position`, is a valid `Input`.

    Raises:
        UsageError: If it has another type.
        DataError: If it has an empty token or is not valid Unicode.
    """
    if isinstance(item, Graph | DocumentSentence):
        text = item.input or ""
    elif isinstance(item, str):
        text = item
    elif isinstance(item, Sequence) and all(isinstance(token, str) for token in item):
        if not all(token.strip() for token in item):
            raise DataError(f"input {position} has an empty token")
        text = "".join(item)
    else:
        raise UsageError(f"input {position} is not a string, a list of strings or a Graph: {item!r:.60}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise DataError(f"input {position} is not valid Unicode: {text!a:.60}") from error


def split_texts(texts: Iterable[Input], language: str | None) -> Iterator[Input]:
    """Yield the sentences of one open file, or of strings of running text, which are numbered from 1."""
    if isinstance(texts, io.TextIOBase):
        yield from split_document(cast(TextIO, texts), get_stream_name(texts), language)
        return
    for position, text in enumerate(texts, 1):
        if is_spacy_text(text):
            yield text
            continue
        if not isinstance(text, str):
            raise UsageError(f"split_sentences is for strings, but input {position} is {text!r:.60}")
        validate_input(text, position)
        yield from split_document(io.StringIO(text), str(position), language)


def read_inputs(
    source: str | Sequence[str], input_format: str | None, is_running_text: bool, language: str | None
) -> Iterator[Graph | DocumentSentence]:
    """Yield each distinct input in `source`.

    Args:
        source: The path of a file or directory, `-` for standard input, or a list of texts.
        input_format: The format of the path; detected by default.
        is_running_text: If true, `source` is plain text that is split into sentences.
        language: Selects the rules for sentence splitting.

    Raises:
        DataError: If `source` is malformed or has no sentence.
    """
    if isinstance(source, str):
        source_name, is_plain_text = get_display_name(source), _is_plain_text(source, input_format)
        if is_running_text:
            inputs = _assign_ids(_read_running_text(source, input_format, language))
        else:
            inputs = _read_distinct_graphs(source, input_format)
    else:
        source_name, is_plain_text = "--text", True
        inputs = _assign_ids(split_texts(source, language) if is_running_text else source)
    if is_plain_text and not is_running_text:
        inputs = check_for_prose(inputs, attrgetter("input"), language, "--split-sentences")
    if (first_input := next(inputs, None)) is None:
        raise DataError("there is no sentence in it", Location(source_name))
    yield first_input
    yield from inputs


def _assign_ids(texts: Iterable[Input]) -> Iterator[Graph | DocumentSentence]:
    for position, text in enumerate(texts, 1):
        if isinstance(text, DocumentSentence):
            yield replace(text, id=str(position))
        else:
            yield Graph(str(position), input=cast(str, text))


def _is_plain_text(path: str, input_format: str | None) -> bool:
    if input_format is None and Path(path).is_dir():
        # `find_input_files` would log the files that it skips, which the reader logs too.
        return any(file.suffix in TextFormat.suffixes for file in Path(path).iterdir())
    return (input_format or find_input_files(path, None)[0]) == "text"


def _read_running_text(
    path: str, input_format: str | None, language: str | None
) -> Iterator[DocumentSentence]:
    format_name, files = find_input_files(path, input_format or ("text" if path == STANDARD_STREAM else None))
    if format_name != "text":
        raise UsageError(
            f"--split-sentences is for plain text, but {get_display_name(path)} is read as {format_name}"
        )
    for file in files:
        with open_text(file) as stream:
            yield from split_document(stream, get_display_name(file), language)


def _read_distinct_graphs(path: str, input_format: str | None) -> Iterator[Graph]:
    """Yield each distinct input once. Gold nodes are not used, so their structure is not validated."""
    duplicate_count = 0
    with closing(DuplicateIndex()) as duplicate_index:
        for graph, location in read_with_locations(path, input_format):
            if graph.input is None:
                raise DataError(f"graph {graph.id} has no input text", location)
            try:
                normalize_language_code(graph.language)
            except UsageError as error:
                raise DataError(f"graph {graph.id}: {error}", location) from error
            # A gold file has a sentence once for each framework, and the output must not repeat an id.
            text_digest = hashlib.blake2b(graph.input.encode(errors="replace"), digest_size=8).hexdigest()
            key = (graph.id, graph.language, text_digest, *graph.targets)
            if duplicate_index.find_or_add(key, location.line):
                duplicate_count += 1
            else:
                yield graph
    log_dropped_counts({"repeats of an earlier input": duplicate_count})
