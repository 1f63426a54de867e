"""Time the reading of MRP against mtool, in CPU time and without each program's start-up."""

import os
import sys
import tempfile
from pathlib import Path

import click

import mrp_suite
from common import print_table_header, print_table_row, read_corpus, repeat_graphs, time_process
from mrp_suite.scoring.mtool import build_mtool_environment, find_mtool_command

CORPORA = ("ucca-deu", "eds-eng", "drg-eng", "ptg-ces")
GRAPH_COUNT = 5_000
READ_COMMAND = (sys.executable, "-c", "import sys, mrp_suite; sum(1 for _ in mrp_suite.read(sys.argv[1]))")


@click.command(help=__doc__)
@click.option("--mtool", metavar="DIR", help="A checkout of mtool [MTOOL_HOME, or an installed one].")
def main(mtool: str | None) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    try:
        mtool_read_command = (*find_mtool_command(mtool), "--read", "mrp")
    except mrp_suite.MrpError as error:
        click.echo(f"Reading beside mtool is skipped: {error}")
        return
    print_table_header(f"{GRAPH_COUNT:,} graphs of", "Ours, graphs/s", "mtool", "Ratio")
    with tempfile.TemporaryDirectory() as name:
        small_path, large_path = Path(name, "one.mrp"), Path(name, "many.mrp")
        environment = build_mtool_environment(Path(name))

        def measure_speed(*command: str) -> float:
            startup_seconds, total_seconds = (
                min(time_process([*command, path], environment).cpu_seconds for _ in range(3))
                for path in (small_path, large_path)
            )
            return (GRAPH_COUNT - 1) / (total_seconds - startup_seconds)

        for corpus_name in CORPORA:
            for path, count in ((small_path, 1), (large_path, GRAPH_COUNT)):
                mrp_suite.write(repeat_graphs(read_corpus(f"{corpus_name}/train"), count), path)
            our_speed, mtool_speed = measure_speed(*READ_COMMAND), measure_speed(*mtool_read_command)
            print_table_row(
                f"`{corpus_name}`",
                f"{our_speed:,.0f}",
                f"{mtool_speed:,.0f}",
                f"{our_speed / mtool_speed:.1f}",
            )


if __name__ == "__main__":
    main()
