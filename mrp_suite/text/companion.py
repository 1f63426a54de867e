"""Companion data: the tokens, lemmas and tags of sentences, by graph id."""

from collections.abc import Iterable, Iterator
from itertools import batched, groupby
from typing import NamedTuple

from msgspec.structs import replace

from mrp_suite.errors import DataError, Location, ModelError
from mrp_suite.formats import read_with_locations
from mrp_suite.formats.anchoring import anchor_tokens
from mrp_suite.formats.base import attach_location
from mrp_suite.graph import Edge, Flavor, Graph, Node, Token
from mrp_suite.graph.anchors import get_covering_span
from mrp_suite.graph.structure import find_structure_errors
from mrp_suite.text.taggers import Analysis, Tagger
from mrp_suite.text.tokenizer import tokenize
from mrp_suite.utils.files import PathLike, get_display_name

_TAGGER_BATCH_SIZE = 256


class _CompanionSentence(NamedTuple):
    text: str | None
    tokens: list[Token]
    language: str | None
    location: Location


class Companion:
    """An index of companion sentences by graph id.

    Args:
        graphs: Graphs with a node for each token, and their file locations for error messages.
    """

    def __init__(self, graphs: Iterable[tuple[Graph, Location]]) -> None:
        # Translations of a sentence may share its id.
        self._sentences: dict[str, list[_CompanionSentence]] = {}
        for graph, location in graphs:
            with attach_location(location, graph.id):
                sentence = _CompanionSentence(graph.input, _extract_tokens(graph), graph.language, location)
            self._sentences.setdefault(graph.id, []).append(sentence)

    @classmethod
    def load(cls, *paths: PathLike) -> Companion:
        """Read MRP or CoNLL-U files, or directories of them.

        Raises:
            DataError: A path has no sentences, or is not companion data.
        """
        return cls(item for path in paths for item in _read_companion_graphs(path))

    def __len__(self) -> int:
        return len(self._sentences)

    def get_tokens(self, graph: Graph) -> list[Token] | None:
        """Return the tokens for `graph.id`, anchored in `graph.input`, or None if the id is absent.

        Raises:
            DataError: The texts differ in more than spacing, case, quotes, dashes and Unicode normalization.
        """
        first_error = None
        candidates = self._sentences.get(graph.id, [])
        for sentence in sorted(candidates, key=lambda sentence: sentence.language != graph.language):
            try:
                return _reanchor_tokens(sentence, graph.input)
            except DataError as error:
                reason = f"the companion data does not match the input of graph {graph.id}: {error.cause}"
                first_error = first_error or DataError(reason, sentence.location)
        if first_error:
            raise first_error
        return None


def _read_companion_graphs(path: PathLike) -> Iterator[tuple[Graph, Location]]:
    graphs = read_with_locations(path)
    if (first := next(graphs, None)) is None:
        raise DataError("the companion data contains no sentences", Location(get_display_name(path)))
    yield first
    yield from graphs


def build_companion_graphs(inputs: Iterable[Graph], tagger: Tagger | None = None) -> Iterator[Graph]:
    """Yield a companion graph for each input, with the built-in tokenizer's tokens and lemmas.

    Args:
        inputs: Supply `id`, `language` and `input`.
        tagger: Adds tags and dependencies, and overrides the lemmas.

    Raises:
        DataError: A graph has no `input`.
        ModelError: `tagger` does not return one analysis for each token.
    """
    for language, group in groupby(inputs, key=lambda graph: graph.language):
        for batch in batched(group, _TAGGER_BATCH_SIZE, strict=False):
            sentences = [tokenize(graph.input or "", language) for graph in batch]
            forms = [[token.form for token in tokens] for tokens in sentences if tokens]
            analyses = iter(tagger.tag(forms, language) if tagger and forms else ())
            for graph, tokens in zip(batch, sentences, strict=True):
                yield _build_companion_graph(graph, tokens, next(analyses) if tagger and tokens else None)


def _build_companion_graph(source: Graph, tokens: list[Token], analyses: list[Analysis] | None) -> Graph:
    if source.input is None:
        raise DataError(f"graph {source.id} has no input to tokenize")
    graph = Graph(source.id, Flavor.BILEXICAL.value, "ud", 1.1, language=source.language, input=source.input)
    analyses = [Analysis()] * len(tokens) if analyses is None else analyses
    if len(analyses) != len(tokens):
        raise ModelError(
            f"the tagger returned {len(analyses)} analyses for the {len(tokens)} tokens of graph {graph.id}"
        )
    for node_id, (token, analysis) in enumerate(zip(tokens, analyses, strict=True), 1):
        properties = {"lemma": analysis.lemma or token.lemma, "upos": analysis.upos, "xpos": analysis.xpos}
        properties.update(feature.partition("=")[::2] for feature in (analysis.feats or "").split("|"))
        properties = {name: value for name, value in properties.items() if value}
        graph.nodes.append(
            Node(node_id, token.form, list(properties), list(properties.values()), anchors=[token.anchor])
        )
        if analysis.head == 0:
            graph.tops.append(node_id)
        elif analysis.head is not None:
            graph.edges.append(Edge(analysis.head, node_id, analysis.deprel))
    return graph


def _extract_tokens(graph: Graph) -> list[Token]:
    for message in find_structure_errors(graph):
        raise DataError(message)
    # Skip UD's empty nodes (elided words, which have a label but no anchor) and spaCy's whitespace tokens.
    nodes = [node for node in graph.nodes if not node.label or (node.anchors and not node.label.isspace())]
    has_content = graph.nodes or (graph.input or "").strip()
    if graph.flavor not in (Flavor.BILEXICAL, None) or (has_content and not nodes):
        raise DataError("not companion data: expected a flavor-0 graph with a node for each token")
    tokens: list[Token] = []
    for token in sorted(map(_build_token, nodes), key=lambda token: token.start):
        if tokens and token.start < tokens[-1].end:
            # Merge the words of a contraction (zu + dem in zum), keeping the first word's lemma and tags.
            first = tokens.pop()
            end = max(first.end, token.end)
            token = replace(first, end=end, form=(graph.input or "")[first.start : end] or first.form)
        tokens.append(token)
    return tokens


def _build_token(node: Node) -> Token:
    if not node.anchors or not node.label:
        raise DataError(f"not companion data: node {node.id} must have both a label and an anchor")
    span = get_covering_span(node.anchors)
    properties = dict(zip(map(str.lower, node.properties), node.values, strict=False))
    lemma, upos, xpos = map(properties.get, ("lemma", "upos", "xpos"))
    upos, xpos = (None if tag in (None, "_") else str(tag) for tag in (upos, xpos))
    return Token(
        node.label, span.start, span.end, node.label if lemma in (None, "_") else str(lemma), upos, xpos
    )


def _reanchor_tokens(sentence: _CompanionSentence, text: str | None) -> list[Token]:
    if text is None or text == sentence.text:
        return sentence.tokens[:]
    surface_forms = [
        token.form if sentence.text is None else sentence.text[token.start : token.end]
        for token in sentence.tokens
    ]
    return [
        replace(token, start=anchor.start, end=anchor.end)
        for token, anchor in zip(sentence.tokens, anchor_tokens(surface_forms, text), strict=True)
    ]
