"""The spaCy pipeline component `mrp`. spaCy imports this module for every pipeline, so it loads little."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

lazy from mrp_suite.formats.mrp import dumps, loads
lazy from mrp_suite.graph import Graph, Node
lazy from mrp_suite.inference.predictor import Predictor
lazy from mrp_suite.text.documents import Origin, convert_spacy_sentence, list_spacy_sentences

_DEFAULT_BATCH_SIZE = 128


class ParserComponent:
    """Parses each sentence, and stores its graphs in `span._.mrp_json`, which spaCy can serialize.

    Args:
        model: As for `mrp_suite.load`.
        device: As for `mrp_suite.load`.
        options: The keyword arguments of `Predictor.stream`.
    """

    def __init__(self, model: str, device: str | None, options: dict[str, Any]) -> None:
        self._arguments = model, device, options
        self.predictor, self.options = Predictor.from_path(model, device), options

    def __reduce__(self) -> tuple[Any, ...]:
        # Each worker of `nlp.pipe(n_process=...)` loads the model itself.
        return type(self), self._arguments

    def __call__(self, doc: Doc) -> Doc:
        """Annotate one document."""
        self._annotate_batch([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """Annotate `docs`, parsing the sentences of `batch_size` documents together."""
        for batch in batched(docs, batch_size or _DEFAULT_BATCH_SIZE, strict=False):
            self._annotate_batch(batch)
            yield from batch

    def _annotate_batch(self, docs: Sequence[Doc]) -> None:
        for doc in docs:
            if not doc.has_annotation("SENT_START"):
                start_indices = {span.start for span in list_spacy_sentences(doc)}
                for token in doc:
                    token.is_sent_start = token.i in start_indices
        spans_by_doc = [[span for span in doc.sents if span.text.strip()] for doc in docs]
        spans = [span for doc_spans in spans_by_doc for span in doc_spans]
        sentence_numbers = [index + 1 for doc_spans in spans_by_doc for index in range(len(doc_spans))]
        inputs = (convert_spacy_sentence(span, "") for span in spans)
        for graph in self.predictor.stream(filter(None, inputs), **self.options):
            span = spans[index := int(graph.id) - 1]
            # The id and the origin would depend on the batch; the span supplies the position.
            graph.id = str(sentence_numbers[index])
            extra = {key: value for key, value in (graph.extra or {}).items() if key not in Origin._fields}
            graph.extra = extra or None
            span._.mrp_json = {**(span._.mrp_json or {}), graph.framework: dumps(graph)}


@Language.factory("mrp", assigns=["span._.mrp", "token._.mrp", "doc._.mrp"])
def create_component(
    nlp: Language,
    name: str,
    model: str,
    device: str | None = None,
    frameworks: Sequence[str] = (),
    language: str | None = None,
    beam: int | None = None,
    alignments: bool = True,
) -> ParserComponent:
    """Create the component for `nlp.add_pipe("mrp", config=...)`."""
    options = {"frameworks": frameworks, "language": language, "beam": beam, "alignments": alignments}
    return ParserComponent(model, device, options)


def _get_span_graphs(span: Span) -> dict[str, Graph]:
    return {framework: loads(line) for framework, line in (span._.mrp_json or {}).items()}


def _get_document_graphs(doc: Doc) -> list[Graph]:
    spans = doc.sents if doc.has_annotation("SENT_START") else ()
    return [graph for span in spans for graph in _get_span_graphs(span).values()]


def _get_token_nodes(token: Token) -> dict[str, list[Node]]:
    if not token.doc.has_annotation("SENT_START"):
        return {}
    sentence = token.sent
    start = token.idx - next((other.idx for other in sentence if not other.is_space), 0)
    return {
        framework: [
            node
            for node in graph.nodes
            if any(
                anchor.start < start + len(token) and start < anchor.end
                for anchors in (node.anchors, *node.anchorings)
                for anchor in anchors
            )
        ]
        for framework, graph in _get_span_graphs(sentence).items()
    }


Span.set_extension("mrp_json", default=None, force=True)
Span.set_extension("mrp", getter=_get_span_graphs, force=True)
Doc.set_extension("mrp", getter=_get_document_graphs, force=True)
Token.set_extension("mrp", getter=_get_token_nodes, force=True)
