"""Time every feature through the command line and through Python, on a small and a large input.

All times are CPU seconds on one thread. Neural features use a small encoder and an empty vector cache.
"""

import json
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

import mrp_suite
from common import (
    MRP_COMMAND,
    ONE_EPOCH_OVERRIDES,
    print_table_header,
    print_table_row,
    read_corpus,
    repeat_graphs,
    run_in_subprocess,
    time_process,
)
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.formats.io import read_texts

SMALL_GRAPH_COUNT = 10
#: For each kind of input, its corpus and its large size.
INPUTS = {
    "eds": ("eds-eng/train", 10_000),
    "ucca": ("ucca-deu/train", 1_000),
    "eng": ("ucca-eng/train", 1_000),
    "amr": ("amr-little-prince/train", 1_000),
    "massive": ("amr-massive/train", 1_000),
}
PARSERS = {"graph-based": "eng", "tupa": "eng", "hit-scir": "eng", "stack-transformer": "amr"}

# One process makes a warm-up call, whose time includes imports, and then the two timed calls.
_PROGRAM = """
import sys, time
from pathlib import Path
import mrp_suite as mrp
{setup}
for FILE in sys.argv[1:]:
    started = time.process_time()
    {call}
    print(time.process_time() - started * (FILE != sys.argv[1]))
"""


class Feature(NamedTuple):
    """A feature as a command and as a Python call. FILE is the placeholder for the input path."""

    name: str
    input: str
    command: str
    setup: str
    call: str


def iter_features() -> Iterator[Feature]:
    yield Feature("Reading", "eds", "stats FILE", "", "sum(1 for _ in mrp.read(FILE))")
    for input_name, suffix in (("eds", "eds"), ("amr", "amr")):
        call = f"mrp.write(mrp.read(FILE), 'out.{suffix}')"
        yield Feature(f"Converting to `{suffix}`", input_name, f"convert FILE out.{suffix}", "", call)
    yield Feature(
        "Validating",
        "eds",
        "validate FILE",
        "from mrp_suite.graph.framework import find_framework\n"
        "from mrp_suite.graph.validation import validate_graph\n"
        "eds = find_framework('eds')",
        "[error for graph in mrp.read(FILE) for error in validate_graph(graph, eds)]",
    )
    yield Feature(
        "Scoring",
        "ucca",
        "evaluate FILE FILE --workers 1",
        "",
        "mrp.evaluate(mrp.read(FILE), mrp.read(FILE))",
    )
    yield Feature(
        "Aligning nodes",
        "amr",
        "align FILE -o out.mrp",
        "from mrp_suite.config import build\nfrom mrp_suite.text.sentences import build_sentence",
        "graphs = list(mrp.read(FILE)); "
        "tokens = [build_sentence(graph, 'eng').tokens for graph in graphs]; "
        "build('aligner', 'combined').align(graphs, tokens)",
    )
    yield Feature(
        "Projecting",
        "massive",
        "project FILE FILE.tsv --language deu -o out.mrp",
        "from mrp_suite.config import build\nfrom mrp_suite.crosslingual import parallel\n"
        "projector = build('projector', 'intersection-first')",
        "texts = parallel.read_translations(FILE + '.tsv'); "
        "projector.project(parallel.pair_with_translations(list(mrp.read(FILE)), texts, 'deu'))",
    )
    for parser, input_name in PARSERS.items():
        yield from iter_parser_features(parser, input_name)


def iter_parser_features(parser: str, input_name: str) -> Iterator[Feature]:
    config = f"{parser}/{'amr' if input_name == 'amr' else 'ucca'}"
    config_import = "from mrp_suite.config.loading import load_config\n"
    if parser != "graph-based":
        yield Feature(
            f"Oracle, `{parser}`",
            input_name,
            f"oracle {config} FILE -o out.mrp",
            f"{config_import}from mrp_suite.training.oracle import reconstruct_file",
            f"list(reconstruct_file(FILE, load_config('{config}'), None))",
        )
    overrides = {**ONE_EPOCH_OVERRIDES, "validation_data_path": f"{input_name}-first.mrp"}
    yield Feature(
        f"One epoch, `{parser}`",
        input_name,
        f"train {config} -s {parser} --force --train FILE -o '{json.dumps(overrides)}'",
        f"{config_import}from mrp_suite.training.run import train",
        f"train(load_config('{config}', {overrides}, dict(train_data_path=FILE)), Path('run'), force=True)",
    )
    yield Feature(
        f"Parsing, `{parser}`",
        input_name,
        f"predict {parser} FILE -o out.mrp",
        f"parser = mrp.load('{parser}')",
        "parser.parse(mrp.read(FILE))",
    )


def write_inputs() -> None:
    """Write three disjoint subsets of each corpus."""
    german = read_texts(resolve_data_path("corpus:amr-massive/deu"))
    for input_name, (name, large) in INPUTS.items():
        graphs = read_corpus(name)
        for size, count in (("first", SMALL_GRAPH_COUNT), ("small", SMALL_GRAPH_COUNT), ("large", large)):
            file = f"{input_name}-{size}.mrp"
            if input_name == "massive":
                mrp_suite.write(subset := list(islice(graphs, count)), file)
                Path(f"{file}.tsv").write_text(
                    "".join(f"{graph.id}\t{german[graph.id]}\n" for graph in subset), "utf-8"
                )
            else:
                mrp_suite.write(repeat_graphs(islice(graphs, count), count), file)


def measure_feature(feature: Feature) -> list[str]:
    def build_environment() -> dict[str, str]:
        return {**os.environ, "OMP_NUM_THREADS": "1", "MRP_SUITE_CACHE": tempfile.mkdtemp(dir=".")}

    files = [f"{feature.input}-{size}.mrp" for size in ("first", "small", "large")]
    small, large = (
        time_process([*MRP_COMMAND, *shlex.split(feature.command.replace("FILE", file))], build_environment())
        for file in files[1:]
    )
    python_result = time_process(
        [sys.executable, "-c", _PROGRAM.format(**feature._asdict()), *files], build_environment()
    )
    first_call_seconds, *call_seconds = map(float, python_result.output.split())
    return [
        f"{small.cpu_seconds:.1f} / {large.cpu_seconds:.1f}",
        f"{large.peak_megabytes:.0f}",
        f"{first_call_seconds:.1f}",
        " / ".join(f"{seconds:.2f}" for seconds in call_seconds),
        f"{python_result.peak_megabytes:.0f}",
    ]


@click.command(help=__doc__)
@click.option(
    "--only", default="", metavar="REGEX", help="Time only these; parsing needs its parser's epoch."
)
def main(only: str) -> None:
    click.echo(
        f"`mrp --help`: {min(time_process([*MRP_COMMAND, '--help']).cpu_seconds for _ in range(5)):.2f} s"
    )
    print_table_header(
        "Feature", "Large input", "Command: small / large", "MB", "Python: first call", "Small / large", "MB"
    )
    if data := os.environ.get("MRP_SUITE_DATA"):
        os.environ["MRP_SUITE_DATA"] = str(Path(data).resolve())
    with tempfile.TemporaryDirectory() as temporary_directory, chdir(temporary_directory):
        run_in_subprocess(write_inputs)
        for feature in iter_features():
            if re.search(only, feature.name):
                name, size = INPUTS[feature.input]
                print_table_row(
                    feature.name, f"{size:,} of `{name.partition('/')[0]}`", *measure_feature(feature)
                )


if __name__ == "__main__":
    main()
