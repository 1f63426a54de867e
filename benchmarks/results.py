"""Train and score whatever is missing from docs/results.md.

A row of a results table names a config, a variant, a corpus and a metric. Where its other cells are empty,
this fills them in, and saves the page at once. Models and predictions that exist are used again, and
interrupted training is recovered, so it can be stopped and started at any time.
"""

import json
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import click

import mrp_suite
from common import MRP_COMMAND, read_corpus, time_parsing
from mrp_suite.config.loading import load_config
from mrp_suite.scoring import Result, confidence_interval
from mrp_suite.utils.files import write_text

RESULTS_PAGE = Path(__file__).parent.parent / "docs" / "results.md"
METRICS = {"MRP": ("mrp", "builtin"), "MRP by mtool": ("mrp", "mtool"), "Smatch": ("smatch", "builtin")}
UNMEASURED_ROW = re.compile(r"\| `([^`]+)` \|([^|]*)\| `([^`]+)` \|([^|]*)\|( *\|){5}")


class ResultRow(NamedTuple):
    config: str
    #: Separated by commas: `beam N`, `plain attention` or `after CONFIG`.
    variant: str
    corpus: str
    metric: str


def run_command(*arguments: object) -> None:
    subprocess.run([*MRP_COMMAND, *map(str, arguments)], check=True)


def train_model(config: str, variant: str, runs_directory: Path) -> Path:
    """Train `config` unless its model exists, and return the model directory."""
    name, overrides = config.replace("/", "-"), dict[str, object]()
    if "plain attention" in variant:
        name += "-plain"
        overrides["model.tasks.amr.parser.stack_and_buffer_heads"] = False
    if source_match := re.search("after `([^`]+)`", variant):
        name += "-transferred"
        overrides["initialize_from"] = str(train_model(source_match[1], "", runs_directory))
    if not (runs_directory / name / "model.tar.gz").exists():
        run_command("train", config, "-s", runs_directory / name, "--recover", "-o", json.dumps(overrides))
    return runs_directory / name


def score_split(row: ResultRow, model_directory: Path, split: str) -> tuple[Result, float]:
    """Return the result on `split`, and the sentences parsed per CPU second."""
    gold = list(read_corpus(f"{row.corpus}/{split}"))
    beam_match = re.search(r"beam (\d+)", row.variant)
    beam = int(beam_match[1]) if beam_match else next(iter(load_config(row.config).model.tasks.values())).beam
    output = model_directory / f"{row.corpus}.{split}.beam{beam}.mrp"
    speed_path = output.with_suffix(".speed")
    if (
        not speed_path.exists()
        or speed_path.stat().st_mtime < (model_directory / "model.tar.gz").stat().st_mtime
    ):
        inputs = [
            mrp_suite.Graph(graph.id, input=graph.input, targets=[graph.framework or ""]) for graph in gold
        ]
        graphs, sentences_per_second = time_parsing(mrp_suite.load(model_directory), inputs, beam=beam)
        mrp_suite.write(graphs, output)
        speed_path.write_text(str(sentences_per_second))
    run_command("validate", output)
    metric, scorer = METRICS[row.metric]
    # The parsers do no entity linking.
    result = mrp_suite.evaluate(
        gold, mrp_suite.read(output), metric, scorer=scorer, no_wiki=metric == "smatch"
    )
    return result, float(speed_path.read_text())


def measure_row(row: ResultRow, runs_directory: Path) -> list[str]:
    """Return the dev score, the test score and its interval, the training minutes and the parsing speed."""
    model_directory = train_model(row.config, row.variant, runs_directory)
    # mtool is so slow that it is run on test only.
    dev = "–" if "mtool" in row.metric else f"{score_split(row, model_directory, 'dev')[0].f1:.3f}"
    result, speed = score_split(row, model_directory, "test")
    test, low, high = confidence_interval(result)
    metrics = json.loads((model_directory / "metrics.json").read_bytes())
    minutes = (metrics["training_seconds"] - metrics["encoding_seconds"]) / 60
    threads = f" on {metrics['threads']}" if metrics.get("threads", 1) > 1 else ""
    return [dev, f"**{test:.3f}**", f"{low:.3f}–{high:.3f}", f"{minutes:.1f}{threads}", f"{speed:.0f}"]


@click.command(help=__doc__)
@click.option(
    "--runs", "runs_directory", type=Path, default=Path("runs"), help="For models and outputs [runs]."
)
@click.option("--only", default="", metavar="REGEX", help="Measure only the rows that match.")
def main(runs_directory: Path, only: str) -> None:
    for match in UNMEASURED_ROW.finditer(RESULTS_PAGE.read_text(encoding="utf-8")):
        if re.search(only, match[0]):
            row = ResultRow(*(cell.strip() for cell in match.groups()[:4]))
            filled = f"{match[0].rstrip('| ')} | {' | '.join(measure_row(row, runs_directory))} |"
            page = RESULTS_PAGE.read_text(encoding="utf-8")
            with write_text(RESULTS_PAGE) as stream:
                stream.write(page.replace(match[0], filled))
            click.echo(filled)


if __name__ == "__main__":
    main()
