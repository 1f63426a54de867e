"""The text of a request's sentences, which may contain lone surrogates because JSON can escape them."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from mrp_suite.graph import Graph
from mrp_suite.inference.inputs import Input, split_texts
from mrp_suite.text.documents import DocumentSentence


def replace_surrogates(text: str) -> str:
    """Replace each lone surrogate with `?`, so that `text` can be encoded and keeps its offsets."""
    return text.encode(errors="replace").decode()


def get_input_text(item: Input) -> str:
    """Return the text of an input; for a token list, its tokens joined by spaces."""
    if isinstance(item, Graph | DocumentSentence):
        return item.input or ""
    return item if isinstance(item, str) else " ".join(item)


def split_request_texts(texts: Sequence[Input], language: str | None) -> Iterator[Input]:
    """Split as `split_texts` does, but keep a lone surrogate in its sentence, so that only that one fails."""
    valid_texts = [replace_surrogates(text) if isinstance(text, str) else text for text in texts]
    for sentence in split_texts(valid_texts, language):
        assert isinstance(sentence, DocumentSentence)
        document, start, end = sentence.origin
        original_text = get_input_text(texts[int(document) - 1])[start:end]
        is_valid = original_text == replace_surrogates(original_text)
        yield sentence if is_valid else replace(sentence, input=original_text)
