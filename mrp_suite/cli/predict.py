"""`mrp predict`."""

import sys
from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.inference.engine import DEFAULT_BATCH_TOKENS
lazy from mrp_suite.inference.launch import launch_prediction
lazy from mrp_suite.scoring.workers import raise_gc_threshold


@click.command("predict")
@click.argument("model_path", metavar="MODEL")
@click.argument("input_path", metavar="[INPUT]", required=False)
@click.option("--text", "texts", multiple=True, help="A sentence to parse; may be repeated.")
@click.option("--split-sentences", is_flag=True, help="Split running plain text into sentences.")
@click.option(
    "--framework", "frameworks", multiple=True, metavar="NAME", help="Only this framework; may be repeated."
)
@options.language
@options.companion_paths
@click.option("--beam", type=click.IntRange(min=1), metavar="N", help="The beam size [the model's].")
@click.option("--alignments", is_flag=True, help="Anchor AMR and DRG nodes to their tokens.")
@click.option("--confidence", is_flag=True, help="Add a probability to each node, edge and graph.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Omit graphs whose confidence is below P; implies --confidence.",
)
@options.device
@click.option("--batch-tokens", type=click.IntRange(min=1), metavar="N", help="Tokens per batch [4000].")
@click.option("--resume", is_flag=True, help="Resume from the FILE.partial of an interrupted run.")
@options.input_format
@options.output_format
@options.output_path
def predict_graphs(
    input_path: str | None, texts: tuple[str, ...], batch_tokens: int | None, **parameters: Any
) -> None:
    """Parse text with a trained model.

    MODEL is the directory that `mrp train` wrote, its model.tar.gz, or a starter model such as ucca-eng.
    INPUT has one sentence per line (.txt), or graphs, of which only the id, input, language and targets are
    read. A sentence that fails gets an empty graph; the whole output is written, and the exit status is 1.
    The default output format is `tree` on a terminal, and `mrp` in a pipe.
    """
    if bool(texts) == bool(input_path):
        raise click.UsageError("give either INPUT or --text")
    if parameters["output_path"] == "-" and not parameters["output_format"] and sys.stdout.isatty():
        parameters["output_format"] = "tree"
    raise_gc_threshold()  # before PyTorch's import, which would trigger many collections
    launch_prediction(
        source=input_path or texts, batch_tokens=batch_tokens or DEFAULT_BATCH_TOKENS, **parameters
    )
