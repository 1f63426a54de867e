"""Time the scorer beside mtool, smatch and smatchpp.

python benchmarks/scoring.py --sets DIR [--data DIR] [--mtool DIR] [--smatch-python PATH]
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import click

from common import MRP_COMMAND, ProcessResult, repeat_graphs, time_process
from mrp_suite import MrpError, evaluate, read, write
from mrp_suite.scoring.mtool import build_mtool_environment, find_mtool_command

SIDES = ("gold", "system")
EVALUATE_COMMAND = (*MRP_COMMAND, "evaluate", "--json")
REPEAT_COUNT = 5
UNRELATED_CORPORA, UNRELATED_PAIRS = ("ucca-deu", "eds-eng"), 300
# Each peer's arguments, and where it prints F1 and on what scale.
SMATCH_PEERS = {
    "smatch": ("-f {system} {gold} --significant 4", r"F-score: ([\d.]+)", 1),
    "smatchpp": ("-a {system} -b {gold} -solver ilp -score_type micro", r"F1: ([\d.]+)", 100),
}


def time_median_run(*arguments: str | Path) -> ProcessResult:
    """Return the median run of `mrp evaluate`, which excludes a first run that compiles."""
    return sorted(time_process([*EVALUATE_COMMAND, *arguments]) for _ in range(REPEAT_COUNT))[
        REPEAT_COUNT // 2
    ]


def print_timing(name: str, cpu_seconds: float, note: str) -> None:
    click.echo(f"  {name:28}{cpu_seconds:8.2f} CPU s   {note}")


def summarize_report(output: str) -> str:
    report = json.loads(output)
    return f"F1 {report['all']['f']:.4f}, {report['exact']} of {report['n']} searches finished"


def time_small(files: list[Path], temporary_directory: Path) -> None:
    click.echo("Three pairs")
    small = [temporary_directory / f"small-{side}.mrp" for side in SIDES]
    for source, target in zip(files, small, strict=True):
        write(islice(read(source), 3), target)
    our_result = time_median_run(*small)
    print_timing("mrp evaluate", our_result.cpu_seconds, f"{our_result.wall_seconds:.2f} s wall")


def time_large(files: list[Path], temporary_directory: Path, pairs: int) -> None:
    click.echo(f"{pairs:,} pairs: the sets, repeated")
    large = [temporary_directory / f"large-{side}.mrp" for side in SIDES]
    gold_graphs, system_graphs = (
        list(read(files[0])),
        {(graph.framework, graph.id): graph for graph in read(files[1])},
    )
    write(repeat_graphs(gold_graphs, pairs), large[0])
    write(repeat_graphs([system_graphs[graph.framework, graph.id] for graph in gold_graphs], pairs), large[1])
    for workers in "12":
        load = os.getloadavg()[0]
        our_result = time_process([*EVALUATE_COMMAND, *large, "--workers", workers])
        usage = f"{our_result.wall_seconds:.1f} s wall at load {load:.1f}, "
        usage += f"largest process {our_result.peak_megabytes:.0f} MB"
        print_timing(
            f"mrp evaluate --workers {workers}",
            our_result.cpu_seconds,
            f"{usage}; {summarize_report(our_result.output)}",
        )


def time_smatch(directory: Path, temporary_directory: Path, python: str) -> None:
    click.echo("Smatch: the AMR set ten times, in PENMAN")
    files = {side: temporary_directory / f"{side}.amr" for side in SIDES}
    for side, target in files.items():
        text = (directory / f"{side}.amr").read_text("utf-8").strip()
        copies = (text.replace("::id ", f"::id {copy}-") for copy in range(10))
        target.write_text("\n\n".join(copies) + "\n", "utf-8")
    our_result = time_median_run(*files.values(), "--metric", "smatch")
    print_timing("mrp evaluate", our_result.cpu_seconds, summarize_report(our_result.output))
    for name, (arguments, pattern, scale) in SMATCH_PEERS.items():
        if subprocess.run([python, "-c", f"import {name}"], capture_output=True).returncode:
            click.echo(f"  {name} is skipped: {python} cannot import it (see --smatch-python)")
            continue
        peer_result = time_process(
            [python, "-m", name, *(word.format(**files) for word in arguments.split())]
        )
        f1 = float(re.findall(pattern, peer_result.output)[0]) / scale
        print_timing(
            name,
            peer_result.cpu_seconds,
            f"F1 {f1:.4f}; {peer_result.cpu_seconds / our_result.cpu_seconds:.1f} times our process",
        )


def time_mrp(files: list[Path], temporary_directory: Path, mtool_directory: str | None) -> None:
    click.echo("MRP: all sets in one file")
    our_result = time_median_run(*files)
    print_timing("mrp evaluate", our_result.cpu_seconds, summarize_report(our_result.output))
    call_seconds = []
    for _ in range(REPEAT_COUNT):
        start = time.process_time()
        evaluate(read(files[0]), read(files[1]))
        call_seconds.append(time.process_time() - start)
    print_timing(
        "evaluate(read(), read())",
        median(call_seconds),
        f"the first call of a process takes {call_seconds[0]:.2f}",
    )
    try:
        command = find_mtool_command(mtool_directory)
    except MrpError as error:
        click.echo(f"  mtool is skipped: {error}")
        return
    peer_result = time_process(
        [*command, "--read", "mrp", "--score", "mrp", "--gold", *files],
        build_mtool_environment(temporary_directory),
    )
    process_ratio = peer_result.cpu_seconds / our_result.cpu_seconds
    call_ratio = peer_result.cpu_seconds / median(call_seconds)
    ratios = f"{process_ratio:.0f} times our process, {call_ratio:.0f} times our call"
    print_timing("mtool", peer_result.cpu_seconds, f"{summarize_report(peer_result.output)}; {ratios}")


def time_unrelated(data: Path | None) -> None:
    click.echo(f"{UNRELATED_PAIRS} pairs of unrelated graphs, in Python")
    for corpus in UNRELATED_CORPORA:
        if not data or not (path := data / corpus / "train.mrp.gz").is_file():
            click.echo(f"  {corpus} is skipped: it is not in the data directory (see --data)")
            continue
        graphs = list(read(path))
        sample = graphs[:: len(graphs) // (2 * UNRELATED_PAIRS)]
        sides = [list(repeat_graphs(half, UNRELATED_PAIRS)) for half in (sample, sample[UNRELATED_PAIRS:])]
        for gold, system in zip(*sides, strict=True):  # anchored graphs are paired only over one sentence
            gold.input = system.input = max(gold.input or "", system.input or "", key=len)
        for effort in ("normal", "quick"):
            start = time.process_time()
            result = evaluate(sides[0], sides[1], effort=effort)
            print_timing(f"{corpus}, {effort}", time.process_time() - start, repr(result))


_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__.partition("\n")[0])
@click.option(
    "--sets", type=_DIRECTORY, help="Holds NAME/gold.mrp and NAME/system.mrp [scoring, beside --data]."
)
@click.option("--data", type=_DIRECTORY, envvar="MRP_SUITE_DATA", help="The corpora [MRP_SUITE_DATA].")
@click.option("--mtool", metavar="DIR", help="A checkout of mtool [MTOOL_HOME, or an installed one].")
@click.option(
    "--smatch-python", type=click.Path(exists=True), default=sys.executable, help="Has smatch and smatchpp."
)
@click.option("--pairs", type=click.IntRange(min=1), default=100_000, help="The size of the large run.")
def main(sets: Path | None, data: Path | None, mtool: str | None, smatch_python: str, pairs: int) -> None:
    sets = sets or (data and data.resolve().parent / "scoring")
    if not sets or not (directories := sorted(path.parent for path in sets.glob("*/gold.mrp"))):
        raise click.UsageError("--sets must be a directory with NAME/gold.mrp and NAME/system.mrp")
    os.environ["OMP_NUM_THREADS"] = "1"  # one core, for every program alike
    with tempfile.TemporaryDirectory() as name:
        temporary_directory = Path(name)
        files = [temporary_directory / f"{side}.mrp" for side in SIDES]
        for file in files:
            file.write_bytes(b"".join((directory / file.name).read_bytes() for directory in directories))
        time_small(files, temporary_directory)
        # While this process is still small, as a child's peak memory starts at its parent's.
        time_large(files, temporary_directory, pairs)
        if (sets / "amr/gold.amr").is_file():
            time_smatch(sets / "amr", temporary_directory, smatch_python)
        else:
            click.echo("Smatch is skipped: the sets have no amr/gold.amr")
        time_mrp(files, temporary_directory, mtool)
    time_unrelated(data)


if __name__ == "__main__":
    main()
