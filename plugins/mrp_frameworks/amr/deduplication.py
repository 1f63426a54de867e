"""Filtering AMR corpora for repeated sentences, malformed graphs, and the sentences of held-out sets."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mrp_frameworks.amr.penman.blocks import Block, split_blocks
from mrp_frameworks.amr.penman.reader import build_graph
from mrp_frameworks.amr.penman.syntax import format_tree, parse_block
from mrp_suite.corpora.recipe import compute_sentence_key
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts, ReadOptions
from mrp_suite.utils.files import open_text


class Example(NamedTuple):
    """An upstream sentence with its unparsed graph. The id is None if upstream has none that is unique."""

    id: str | None
    sentence: str
    block: Block


def read_examples(path: Path) -> list[Example]:
    """Read a PENMAN file without parsing its graphs. Each `::snt` paraphrase of a graph is an example."""
    with open_text(path) as stream:
        return [
            Example(dict(block.fields).get("id"), value, block)
            for block in split_blocks(stream)
            for key, value in block.fields
            if key == "snt"
        ]


class Deduplicator:
    """Keeps the first well-formed graph of each sentence, ignoring case, whitespace and punctuation.

    Args:
        held_out_sentences: The dev and test sentences of other corpora, which are always dropped.
    """

    def __init__(self, held_out_sentences: Iterable[str]) -> None:
        self._held_out_keys = set(map(compute_sentence_key, held_out_sentences))
        self._seen_keys: set[str] = set()

    def select_entries(
        self, examples: Iterable[Example], id_prefix: str, dropped_counts: DroppedCounts
    ) -> list[str]:
        """Return the PENMAN text of the examples that are kept. The default id is the index in the result."""
        entry_texts: list[str] = []
        for example in examples:
            key = compute_sentence_key(example.sentence)
            if not key:
                dropped_counts["sentences without a letter or digit"] += 1
            elif key in self._held_out_keys:
                dropped_counts["dev and test sentences of other corpora"] += 1
            elif key in self._seen_keys:
                dropped_counts["repeated sentences"] += 1
            elif (graph_text := _format_graph(example.block)) is None:
                dropped_counts["malformed graphs"] += 1
            else:
                self._seen_keys.add(key)
                graph_id = f"{id_prefix}.{example.id or len(entry_texts)}"
                sentence = " ".join(example.sentence.split())
                entry_texts.append(f"# ::id {graph_id}\n# ::snt {sentence}\n{graph_text}")
        return entry_texts


def _format_graph(block: Block) -> str | None:
    """Return the PENMAN text of `block`, or None unless it is one graph that reads without a warning."""
    warnings: list[DataError] = []
    try:
        entry, *further_entries = parse_block(block, "")
        build_graph(entry, "", ReadOptions(framework="amr", on_recovered=warnings.append))
    except DataError:
        return None
    return None if warnings or further_entries else format_tree(entry.tree)
