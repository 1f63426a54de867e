"""Timers, inputs and table output that the benchmarks share."""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import click
from msgspec.structs import replace

import mrp_suite
from mrp_suite import Graph
from mrp_suite.corpora.paths import resolve_data_path

MRP_COMMAND = (sys.executable, "-m", "mrp_suite")
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ONE_EPOCH_OVERRIDES = {
    "model.encoder": {"model_name": SMALL_ENCODER, "layers": [-4, -3, -2, -1]},
    "trainer.num_epochs": 1,
}


class ProcessResult(NamedTuple):
    """The resource usage and standard output of a finished process."""

    cpu_seconds: float
    wall_seconds: float
    #: Of the largest process. The peak starts at the caller's, so the caller must use little memory.
    peak_megabytes: float
    output: str


class ParseProfile(NamedTuple):
    """The speed and accuracy of a parser on one corpus."""

    sentences_per_second: float
    encoder_time_fraction: float
    f1: float


def time_process(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> ProcessResult:
    """Run `command`, and measure it together with its child processes."""
    start_time = time.perf_counter()
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        process = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=environment)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start_time
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise click.ClickException(f"{' '.join(map(str, command))} failed:\n{stderr.read()[-2000:]}")
        peak_megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        return ProcessResult(usage.ru_utime + usage.ru_stime, wall_seconds, peak_megabytes, stdout.read())


def run_in_subprocess(function: Callable[..., None], *arguments: object) -> None:
    """Call `function` in another process, so that its memory does not raise this process's peak."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(function, *arguments).result()


def time_call[T](function: Callable[[], T]) -> tuple[T, float]:
    """Return the result of `function` and its CPU seconds."""
    start_time = time.process_time()
    return function(), time.process_time() - start_time


def time_parsing(predictor: Any, inputs: Sequence[Any], **options: Any) -> tuple[list[Graph], float]:
    """Return the graphs and the sentences per CPU second, after a warm-up call."""
    predictor.parse(inputs[:1], **options)  # loads the encoder and the lemma dictionaries
    gc.collect()  # the collection of what they allocated belongs to start-up
    graphs, seconds = time_call(lambda: predictor.parse(inputs, **options))
    return graphs, len(inputs) / seconds


def profile_parsing(predictor: Any, gold: list[Graph], **options: Any) -> ParseProfile:
    """Parse the sentences of `gold`, timing the encoder separately."""
    encoder, encoder_seconds = predictor.model.encoder, []
    forward = encoder.forward

    def time_forward(sentences: Any) -> Any:
        vectors, seconds = time_call(lambda: forward(sentences))
        encoder_seconds.append(seconds)
        return vectors

    encoder.forward = time_forward
    graphs, speed = time_parsing(predictor, gold, **options)
    encoder_fraction = sum(encoder_seconds[1:]) * speed / len(gold)
    return ParseProfile(speed, encoder_fraction, mrp_suite.evaluate(gold, graphs).f1)


def train_one_epoch(config: str, runs_directory: Path) -> Path:
    """Train a built-in config for one short epoch on a small encoder, and return the model directory."""
    model_directory = runs_directory / f"brief-{config.replace('/', '-')}"
    if not (model_directory / "model.tar.gz").exists():
        overrides = json.dumps({**ONE_EPOCH_OVERRIDES, "dataset_reader.max_instances": 3000})
        time_process([*MRP_COMMAND, "train", config, "-s", model_directory, "--force", "-o", overrides])
    return model_directory


def read_corpus(name: str) -> Iterator[Graph]:
    """Read the graphs of `NAME/SPLIT` under $MRP_SUITE_DATA."""
    return mrp_suite.read(resolve_data_path(f"corpus:{name}"))


def repeat_graphs(graphs: Iterable[Graph], count: int) -> Iterator[Graph]:
    """Yield `count` graphs with unique ids, cycling through `graphs`."""
    return (replace(graph, id=str(index)) for index, graph in enumerate(islice(cycle(graphs), count)))


def print_table_row(*cells: object) -> None:
    """Print one row of a Markdown table as soon as it is measured."""
    click.echo(f"| {' | '.join(map(str, cells))} |")


def print_table_header(*column_names: str) -> None:
    """Start a Markdown table."""
    click.echo()
    print_table_row(*column_names)
    click.echo("|---" * len(column_names) + "|")
