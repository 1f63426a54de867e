"""Measure how well `--confidence` predicts correctness on dev data, and print Markdown tables.

python benchmarks/calibration.py [--limit N] [MODEL DEV]...

Without arguments, it measures each bundled model on its dev corpus.
"""

from collections.abc import Sequence
from math import ceil
from statistics import correlation, fmean

import click

import mrp_suite
from common import print_table_header, print_table_row
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.inference.calibration import predict_outcomes
from mrp_suite.scoring.calibration import Outcome, Outcomes, compute_calibration_error, fit_platt_scaling
from mrp_suite.storage.bundled import list_bundled_models

#: The lower bounds of the columns of the reliability table.
TABLE_BOUNDS = (0, 0.5, 0.7, 0.8, 0.9)
#: For bundled models without a corpus of their own name.
DEV_CORPORA = {"amr-eng": "amr-little-prince"}


def measure_model(model: str, dev_path: str, limit: int | None) -> Outcomes:
    """Parse at most `limit` evenly spaced sentences of `dev_path`, which holds one framework."""
    graphs = list(mrp_suite.read(resolve_data_path(dev_path)))
    step = ceil(len(graphs) / (limit or len(graphs)))
    [outcomes] = predict_outcomes(mrp_suite.load(model), graphs[::step]).values()
    return outcomes


def format_errors(outcomes: Sequence[Outcome]) -> str:
    """Return the calibration error as saved, and with each half of `outcomes` scaled by the other's fit."""
    halves = outcomes[: len(outcomes) // 2], outcomes[len(outcomes) // 2 :]
    scaled = [
        Outcome(scaling.apply(confidence), accuracy)
        for scaling, half in zip(map(fit_platt_scaling, halves), reversed(halves), strict=True)
        for confidence, accuracy in half
    ]
    return f"{compute_calibration_error(outcomes):.3f} / {compute_calibration_error(scaled):.3f}"


def format_bin(outcomes: Sequence[Outcome], lower: float, upper: float) -> str:
    selected = [outcome for outcome in outcomes if lower <= outcome.confidence < upper]
    if not selected:
        return ""
    confidence, accuracy = map(fmean, zip(*selected, strict=True))
    return f"{confidence:.2f} / {accuracy:.2f} ({len(selected) / len(outcomes):.0%})"


def print_tables(results: dict[str, Outcomes]) -> None:
    print_table_header(
        "Model", "Graphs", "ECE, nodes", "ECE, edges", "Correlation with F1", "F1: all / top half"
    )
    for model, outcomes in results.items():
        graphs = sorted(outcomes.graphs, key=lambda outcome: -outcome.confidence)
        confidences, scores = zip(*graphs, strict=True)
        print_table_row(
            f"`{model}`",
            str(len(graphs)),
            *(format_errors(getattr(outcomes, name)) for name in ("nodes", "edges")),
            f"{correlation(confidences, scores):.2f}",
            f"{fmean(scores):.3f} / {fmean(scores[: len(scores) // 2]):.3f}",
        )
    print()
    print_table_header("Model", "", *(f"From {bound}" for bound in TABLE_BOUNDS))
    bins = list(zip(TABLE_BOUNDS, (*TABLE_BOUNDS[1:], float("inf")), strict=True))
    for model, outcomes in results.items():
        for name in ("nodes", "edges"):
            print_table_row(
                f"`{model}`", name, *(format_bin(getattr(outcomes, name), *bounds) for bounds in bins)
            )


@click.command(help=__doc__)
@click.argument("paths", nargs=-1)
@click.option("--limit", type=click.IntRange(min=2), help="The maximum number of sentences per model.")
def main(paths: tuple[str, ...], limit: int | None) -> None:
    if len(paths) % 2:
        raise click.UsageError("expected pairs of MODEL and DEV")
    dev_paths = dict(zip(paths[::2], paths[1::2], strict=True))
    for name in () if paths else list_bundled_models():
        corpus = name.removesuffix("-large")
        dev_paths[name] = f"corpus:{DEV_CORPORA.get(corpus, corpus)}/dev"
    print_tables({model: measure_model(model, path, limit) for model, path in dev_paths.items()})


if __name__ == "__main__":
    main()
