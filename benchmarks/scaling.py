"""Measure how time and memory grow with ten times the sentences, and with ten times their length.

Times are CPU seconds on one thread.
"""

import os
import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import click

import mrp_suite
from common import (
    MRP_COMMAND,
    print_table_header,
    print_table_row,
    read_corpus,
    repeat_graphs,
    run_in_subprocess,
    time_process,
    train_one_epoch,
)
from features import PARSERS

SENTENCE_COUNTS = (10_000, 100_000)
SENTENCE_LENGTHS, WORD_COUNT = (20, 200), 8_000


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def write_corpora(temporary_directory: Path) -> None:
    for count in SENTENCE_COUNTS:
        mrp_suite.write(
            repeat_graphs(read_corpus("drg-eng/train"), count), temporary_directory / f"drg-{count}.mrp"
        )
        mrp_suite.write(
            repeat_graphs(read_corpus("eds-eng/train"), count), temporary_directory / f"eds-{count}.mrp"
        )


def measure_corpus_size(temporary_directory: Path) -> None:
    print_table_header("Command", *(f"{count:,} sentences: s / MB" for count in SENTENCE_COUNTS))
    run_in_subprocess(write_corpora, temporary_directory)
    for name, command in {
        "validate": "validate {0}/eds-{1}.mrp",
        "convert": "convert {0}/eds-{1}.mrp {0}/out.eds",
        "predict drg-eng": "predict drg-eng {0}/drg-{1}.mrp -o {0}/out.mrp",
    }.items():
        results = (
            time_process(
                [*MRP_COMMAND, *(word.format(temporary_directory, count) for word in command.split())]
            )
            for count in SENTENCE_COUNTS
        )
        print_table_row(
            f"`{name}`", *(f"{result.cpu_seconds:.1f} / {result.peak_megabytes:.0f}" for result in results)
        )


def measure_sentence_length(temporary_directory: Path, runs_directory: Path) -> None:
    """Parse the same words as short and as long sentences."""
    print_table_header(
        f"Parsing {WORD_COUNT:,} words", *(f"{length} to a sentence: s / MB" for length in SENTENCE_LENGTHS)
    )
    words = list(
        islice(
            (word for graph in read_corpus("eds-eng/dev") for word in (graph.input or "").split()), WORD_COUNT
        )
    )
    for length in SENTENCE_LENGTHS:
        lines = (" ".join(words[start : start + length]) for start in range(0, len(words), length))
        write_lines(temporary_directory / f"{length}.txt", lines)
    for parser, input_name in PARSERS.items():
        model = train_one_epoch(
            f"{parser}/{'amr-little-prince' if input_name == 'amr' else 'ucca-eng'}", runs_directory
        )
        results = (
            time_process([*MRP_COMMAND, "predict", model, temporary_directory / f"{length}.txt"])
            for length in SENTENCE_LENGTHS
        )
        print_table_row(
            f"`{parser}`", *(f"{result.cpu_seconds:.1f} / {result.peak_megabytes:.0f}" for result in results)
        )


@click.command(help=__doc__)
@click.option("--runs", "runs_directory", type=Path, default=Path("runs"), help="For trained models [runs].")
def main(runs_directory: Path) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as temporary_directory:
        measure_corpus_size(Path(temporary_directory))
        measure_sentence_length(Path(temporary_directory), runs_directory)


if __name__ == "__main__":
    main()
