"""Time the graph-based parser and TUPA without the encoder: tokenization, network, decoding and repair.

The parsers have the sizes of the built-in configs. Speeds are dev sentences per CPU second.
"""

from pathlib import Path

import click
import torch

import mrp_suite
from common import print_table_header, print_table_row, profile_parsing, read_corpus, train_one_epoch

CORPORA = ("ucca-eng", "eds-eng", "drg-eng")


@click.command(help=__doc__)
@click.option("--runs", "runs_directory", type=Path, default=Path("runs"), help="For trained models [runs].")
def main(runs_directory: Path) -> None:
    torch.set_num_threads(1)
    print_table_header("Corpus", "`graph-based`", "`tupa`", "Ratio")
    for name in CORPORA:
        gold, speeds = list(read_corpus(f"{name}/dev")), []
        for parser in ("graph-based", "tupa"):
            predictor = mrp_suite.load(train_one_epoch(f"{parser}/{name}", runs_directory))
            speed, encoder_fraction, _ = profile_parsing(predictor, gold)
            speeds.append(speed / (1 - encoder_fraction))
        print_table_row(f"`{name}`", *(f"{speed:,.0f}" for speed in speeds), f"{speeds[0] / speeds[1]:.1f}")


if __name__ == "__main__":
    main()
