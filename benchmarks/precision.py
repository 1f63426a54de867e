"""Compare the precisions of a trained model's encoder by dev score and speed, and print a Markdown table.

python benchmarks/precision.py MODEL DEV [MODEL DEV]...
"""

from pathlib import Path

import click
from msgspec.structs import replace

import mrp_suite
from common import print_table_header, print_table_row, time_parsing
from mrp_suite.inference.predictor import Predictor
from mrp_suite.neural.model import Model
from mrp_suite.storage.archive import ENCODER_DIRECTORY, load_model

PRECISIONS = ("float32", "int8")


def load_with_precision(directory: Path, precision: str) -> Predictor:
    saved_model = load_model(directory)
    settings = replace(saved_model.settings, encoder={**saved_model.settings.encoder, "precision": precision})
    model = Model(settings, saved_model.vocabularies, directory / ENCODER_DIRECTORY)
    model.load_state_dict(saved_model.state_dict())
    return Predictor(model)


def measure_precision(directory: Path, precision: str, gold: list[mrp_suite.Graph]) -> str:
    graphs, speed = time_parsing(load_with_precision(directory, precision), gold)
    return f"{mrp_suite.evaluate(gold, graphs).f1:.4f} | {speed:.0f}"


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(paths: tuple[Path, ...]) -> None:
    if len(paths) % 2:
        raise click.UsageError("expected pairs of MODEL_DIRECTORY and DEV_FILE")
    print_table_header("Model", *(column for name in PRECISIONS for column in (f"F1, {name}", "Sentences/s")))
    for directory, dev_path in zip(paths[::2], paths[1::2], strict=True):
        gold = list(mrp_suite.read(dev_path))
        print_table_row(directory.name, *(measure_precision(directory, name, gold) for name in PRECISIONS))


if __name__ == "__main__":
    main()
