"""Building a parallel corpus from graphs and the translations of their sentences."""

import logging
from collections.abc import Iterable, Mapping, Sequence

from mrp_suite import formats
from mrp_suite.errors import DataError
from mrp_suite.formats.io import read_texts
from mrp_suite.graph import Graph
from mrp_suite.graph.framework import find_framework
from mrp_suite.graph.repair import was_repaired
from mrp_suite.graph.validation import find_constraint_violations
from mrp_suite.text.projector import ParallelExample
from mrp_suite.text.sentences import build_sentence
from mrp_suite.utils.files import PathLike
lazy from mrp_suite.crosslingual.translator import Translator
lazy from mrp_suite.utils.progress import show_progress

#: The language of graphs that specify none.
DEFAULT_SOURCE_LANGUAGE = "eng"
_MAX_LOGGED_IDS = 100

logger = logging.getLogger(__name__)


def read_translations(path: PathLike) -> dict[str, str]:
    """Read `ID<tab>TEXT` lines. Ids are required, because line numbers could match the wrong graphs."""
    return read_texts(path, "tsv")


def read_translation_lines(paths: Sequence[PathLike], graphs: Sequence[Graph]) -> dict[str, str]:
    """Return translations by graph id from plain text files whose lines are parallel to `graphs`.

    Raises:
        DataError: The total line count differs from the graph count.
    """
    lines = [line.input or "" for path in paths for line in formats.read(path, "text")]
    if len(lines) != len(graphs):
        names = ", ".join(map(str, paths))
        raise DataError(
            f"expected a line for each of {len(graphs)} graphs, got {len(lines)} lines in {names}"
        )
    return {graph.id: line for graph, line in zip(graphs, lines, strict=True)}


def index_sentences(graphs: Iterable[Graph]) -> dict[str, str]:
    """Return the sentence of each graph by id.

    Raises:
        DataError: An id has two sentences, so that a translation with that id would be wrong for one.
    """
    sentences: dict[str, str] = {}
    for graph in graphs:
        if (first := sentences.setdefault(graph.id, graph.input or "")) != (graph.input or ""):
            raise DataError(f"the id {graph.id} has two sentences: {first!r} and {graph.input!r}")
    return sentences


def pair_with_translations(
    graphs: Sequence[Graph], translations: Mapping[str, str], language: str
) -> list[ParallelExample]:
    """Pair graphs with tokenized translations. Log and skip those whose translation is missing or empty.

    Args:
        graphs: The source graphs.
        translations: The translated sentences by graph id.
        language: The language of the translations.

    Raises:
        DataError: No graph has a translation, or an id has two sentences.
    """
    if not graphs:
        raise DataError("there is no graph to project")
    index_sentences(graphs)
    if translations.keys().isdisjoint(graph.id for graph in graphs):
        raise DataError(
            f"no translation has a graph's id: the graphs have ids such as {graphs[0].id!r}, "
            f"and the translations such as {next(iter(translations), '')!r}"
        )
    missing_ids = [graph.id for graph in graphs if graph.id not in translations]
    empty_ids = [graph.id for graph in graphs if not translations.get(graph.id, "-").strip()]
    for ids, reason in ((missing_ids, "no translation"), (empty_ids, "an empty translation")):
        if ids:
            id_list = ", ".join(ids[:_MAX_LOGGED_IDS]) + ", ..." * (len(ids) > _MAX_LOGGED_IDS)
            logger.warning(f"Skipped {len(ids)} graph(s) with {reason} into {language}: {id_list}")
    corpus = [
        ParallelExample(
            graph,
            build_sentence(graph, graph.language or DEFAULT_SOURCE_LANGUAGE).tokens,
            build_sentence(Graph(graph.id, input=translations[graph.id]), language),
        )
        for graph in graphs
        if translations.get(graph.id, "").strip()
    ]
    if not corpus:
        raise DataError(f"every translation into {language} is empty")
    return corpus


def filter_valid_graphs(graphs: Iterable[Graph]) -> list[Graph]:
    """Return the predicted graphs that are non-empty, unrepaired and satisfy even advisory constraints."""
    graphs = list(graphs)
    unrepaired = [graph for graph in graphs if graph.nodes and not was_repaired(graph)]
    valid = [graph for graph in unrepaired if not _violates_constraints(graph)]
    logger.info(
        f"Kept {len(valid)} of {len(graphs)} graphs: {len(graphs) - len(unrepaired)} were empty or repaired, "
        f"and {len(unrepaired) - len(valid)} violate a constraint."
    )
    return valid


def _violates_constraints(graph: Graph) -> bool:
    # Anchors on a flavor-2 graph are alignments, not violations.
    constraints = find_framework(graph.framework).constraints.relax_constraints("anchors")
    return any(find_constraint_violations(graph, constraints))


def translate_texts(model: str, texts: Mapping[str, str], source: str, target: str) -> dict[str, str]:
    """Translate `texts`, keyed by id, from the language `source` to `target` with a Hugging Face `model`."""
    translator = Translator(model, source, target)
    with show_progress(f"Translating into {target}", len(texts)) as advance:
        return dict(zip(texts, translator.translate(list(texts.values()), advance), strict=True))
