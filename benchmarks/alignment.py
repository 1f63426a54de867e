"""Measure the concept aligners against gold alignments.

MRP_SUITE_DATA=... python benchmarks/alignment.py [--split dev|test] [--aligner NAME]... [--errors]
"""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
import penman

from mrp_suite import config
from mrp_suite.formats import ReadOptions, read
from mrp_suite.graph import Anchor, Graph, Token
from mrp_suite.text.tokenizer import tokenize

SPLITS = ("train", "dev", "test")


class AlignmentRecord(NamedTuple):
    """One gold-aligned node or constant, with the words that the aligner and the annotators gave it."""

    kind: str
    label: str
    graph: Graph
    predicted: list[Anchor]
    gold: list[Anchor]

    @property
    def is_correct(self) -> bool:
        """Whether its head token lies inside the gold span; a gold anchor may cover part of a token."""
        return any(
            anchor.start < span.end and span.start < anchor.end
            for anchor in self.predicted[:1]
            for span in self.gold
        )


def load_corpus(paths: list[Path]) -> tuple[list[Graph], list[list[Token]]]:
    """Read the graphs of a corpus, and tokenize their sentences."""
    options = ReadOptions(language="eng", keep_all=False)
    graphs = [graph for path in paths for graph in read(path, options=options)]
    return graphs, [tokenize(graph.input or "", graph.language) for graph in graphs]


def iter_addresses(tree: Any, address: str, variables: list[str]) -> Iterator[tuple[str, int, str | None]]:
    """Yield each address such as `1.2.1` with its node's index and, for a constant, its role."""
    variable, branches = tree
    node_index = variables.index(variable)
    yield address, node_index, None
    for position, (role, target) in enumerate((branch for branch in branches if branch[0] != "/"), 1):
        if isinstance(target, tuple):
            yield from iter_addresses(target, f"{address}.{position}", variables)
        elif target not in variables:
            yield f"{address}.{position}", node_index, role[1:].lower()


def iter_amr_records(directory: Path, split: str, aligned: dict[str, Graph]) -> Iterator[AlignmentRecord]:
    """Yield the gold-aligned nodes and constants of The Little Prince."""
    texts = [(directory / f"{name}.amr").read_text(encoding="utf-8") for name in SPLITS]
    trees = {tree.metadata["id"]: tree for text in texts for tree in penman.iterparse(text)}
    for graph_id, spans in json.loads((directory / f"alignments.{split}.json").read_text()).items():
        graph, tree = aligned[graph_id], trees[graph_id]
        variables = [variable for variable, _ in tree.nodes()]
        nodes_by_address = {
            address: (node_index, role)
            for address, node_index, role in iter_addresses(tree.node, "1", variables)
        }
        words = [Anchor(*match.span()) for match in re.finditer(r"\S+", graph.input or "")]
        for span in spans:
            gold = [words[index] for index in span["tokens"]]
            for node_index, role in (nodes_by_address[address] for address in span["nodes"]):
                node = graph.nodes[node_index]
                if role is None:
                    yield AlignmentRecord("nodes", node.label or "", graph, node.anchors, gold)
                    continue
                # A parser makes a constant that has no word from its node's word. MRP has no `:wiki`.
                anchorings = dict(zip(map(str.lower, node.properties), node.anchorings, strict=True))
                yield AlignmentRecord("constants", role, graph, anchorings.get(role) or node.anchors, gold)


def iter_drg_records(directory: Path, split: str, aligned: dict[str, Graph]) -> Iterator[AlignmentRecord]:
    """Yield the nodes that PMB anchors: concepts and roles, but no boxes or constants."""
    for overlay in read(directory / f"{split}.alignment.mrp.gz"):
        graph = aligned[overlay.id]
        gold = {node.id: node.anchors for node in overlay.nodes}
        for node in graph.nodes:
            if node.label and gold.get(node.id):
                kind = "roles" if node.label[0].isupper() else "concepts"
                yield AlignmentRecord(kind, node.label, graph, node.anchors, gold[node.id])


CORPORA = {"amr-little-prince": ("{}.amr", iter_amr_records), "drg-eng": ("{}.mrp.gz", iter_drg_records)}


def format_error(record: AlignmentRecord) -> str:
    """Format an incorrect alignment as one line."""
    text = record.graph.input or ""
    predicted, gold = (
        " ".join(f"{text[anchor.start : anchor.end]}@{anchor.start}" for anchor in anchors)
        for anchors in (record.predicted, record.gold)
    )
    return f"  {record.label}: {predicted}, not {gold}, in: {text}"


@click.command(help=__doc__)
@click.option("--data", envvar="MRP_SUITE_DATA", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev")
@click.option("--corpus", "corpora", type=click.Choice(list(CORPORA)), multiple=True, default=list(CORPORA))
@click.option("--aligner", "aligners", multiple=True, default=["rules", "em", "combined"])
@click.option("--errors", is_flag=True, help="List the wrong links.")
def main(data: Path, split: str, corpora: list[str], aligners: list[str], errors: bool) -> None:
    for corpus in corpora:
        pattern, iter_records = CORPORA[corpus]
        # The aligners see graphs and sentences only, so they may learn from all splits.
        graphs, sentences = load_corpus([data / corpus / pattern.format(name) for name in SPLITS])
        for name in aligners:
            start = time.process_time()
            aligned = config.build("aligner", name).align(graphs, sentences)
            seconds = time.process_time() - start
            records = list(iter_records(data / corpus, split, {graph.id: graph for graph in aligned}))
            totals = Counter(kind for record in records for kind in ("all", record.kind))
            correct_counts = Counter(
                kind for record in records if record.is_correct for kind in ("all", record.kind)
            )
            accuracies = ", ".join(
                f"{kind} {correct_counts[kind] / total:.1%} ({correct_counts[kind]}/{total})"
                for kind, total in sorted(totals.items())
            )
            unaligned_count = sum(not node.anchors for graph in aligned for node in graph.nodes)
            click.echo(
                f"{corpus} {split} {name}: {accuracies}; {unaligned_count} unaligned; "
                f"{len(graphs)} graphs, {seconds:.1f} s"
            )
            for record in records if errors else ():
                if not record.is_correct:
                    click.echo(format_error(record))


if __name__ == "__main__":
    main()
