"""`mrp calibrate`."""

from itertools import chain
from pathlib import Path

import click

from mrp_suite.cli import options
lazy from mrp_suite.corpora.paths import resolve_data_path
lazy from mrp_suite.formats import read
lazy from mrp_suite.inference.calibration import calibrate_model


@click.command("calibrate")
@click.argument("model_path", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("dev_paths", metavar="DEV...", nargs=-1, required=True)
@options.device
def calibrate_confidence(model_path: Path, dev_paths: tuple[str, ...], device: str | None) -> None:
    """Calibrate a model's confidence on held-out gold graphs.

    MODEL is a directory or a model.tar.gz, and is modified in place. Its graphs do not change.
    """
    gold_graphs = list(chain.from_iterable(read(resolve_data_path(path)) for path in dev_paths))
    calibrate_model(model_path.expanduser(), gold_graphs, device)
