"""Measure the word aligners against gold links, and print a Markdown table of alignment error rates.

MRP_SUITE_DATA=... python benchmarks/word_alignment.py [--split dev|test] [--system NAME]...
"""

import time
from pathlib import Path

import click

from common import print_table_header, print_table_row
from mrp_suite import config
from mrp_suite.text.sentence_pairs import LinkCounts, SentencePairRecord, read_sentence_pairs
from mrp_suite.text.word_aligner import WordAligner

BASE, LARGE = "FacebookAI/xlm-roberta-base", "FacebookAI/xlm-roberta-large"
SYSTEMS: dict[str, config.Section] = {
    "iterated": {"type": "iterated"},
    "iterated-mbert": {"type": "iterated", "model_name": "google-bert/bert-base-multilingual-cased"},
    "iterated-base": {"type": "iterated", "model_name": BASE},
    "iterated-large": {"type": "iterated", "model_name": LARGE},
    "contextual": {"type": "contextual"},
    "contextual-intersection": {"type": "contextual", "direction": "intersection"},
    "contextual-layer-8": {"type": "contextual", "direction": "intersection", "layers": [8]},
    "contextual-large": {"type": "contextual", "model_name": LARGE},
    "fast-align": {"type": "fast-align"},
    "fast-align-intersection": {"type": "fast-align", "direction": "intersection"},
}


def count_links(aligner: WordAligner, records: list[SentencePairRecord]) -> LinkCounts:
    counts = LinkCounts()
    for record, alignment in zip(records, aligner.stream(record.pair for record in records), strict=True):
        if record.gold:
            counts.add_pair(alignment.links, record.gold)
    return counts


@click.command()
@click.option("--data", envvar="MRP_SUITE_DATA", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev")
@click.option("--system", "names", multiple=True, type=click.Choice(list(SYSTEMS)), help="[all]")
@click.option("--precision", default="auto", help="Of the encoders [auto].")
def main(data: Path, split: str, names: tuple[str, ...], precision: str) -> None:
    paths = sorted((data / "word-alignment").glob(f"*.{split}.tsv"))
    if not paths:
        raise click.UsageError(f"{data / 'word-alignment'} has no file *.{split}.tsv")
    corpora = {path.name.partition(".")[0]: list(read_sentence_pairs(path)) for path in paths}
    print_table_header("System", *corpora, "Pairs per CPU second")
    for name in names or SYSTEMS:
        encoder_settings = {} if name.startswith("fast-align") else {"precision": precision}
        aligner = config.build("word_aligner", {**SYSTEMS[name], **encoder_settings})
        aligner.align([(["load"], ["weights"])])  # loading stays out of the timing
        start = time.process_time()
        rates = [f"{100 * count_links(aligner, records).error_rate:.1f}" for records in corpora.values()]
        speed = sum(map(len, corpora.values())) / (time.process_time() - start)
        print_table_row(f"`{name}`", *rates, f"{speed:,.0f}")


if __name__ == "__main__":
    main()
