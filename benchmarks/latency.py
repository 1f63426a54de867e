"""Time the first graph, a single sentence and a batch in CPU time on one thread, and print a Markdown table.

python benchmarks/latency.py MODEL SENTENCES.txt [--python EXECUTABLE]...

Each executable is another installation to compare with. The first 40 sentences are parsed one at a time.
"""

import os
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from common import print_table_header, print_table_row, time_process

# Uses only the public API, so that it runs in any version.
_PARSING_SCRIPT = """
import gc, hashlib, sys, time, mrp_suite
sentences = open(sys.argv[2], encoding="utf-8").read().splitlines()
predictor = mrp_suite.load(sys.argv[1], device="cpu")
predictor.parse(["Ten owls slept in May."])
gc.collect()
start = time.process_time()
graphs = [predictor.parse([sentence])[0] for sentence in sentences[:40]]
middle = time.process_time()
graphs += predictor.parse(sentences[40:])
print((middle - start) / 40, (len(sentences) - 40) / (time.process_time() - middle))
print(hashlib.sha256(repr([(g.tops, g.nodes, g.edges) for g in graphs]).encode()).hexdigest()[:8])
"""


@click.command(help=__doc__)
@click.argument("model")
@click.argument("sentence_path", type=click.Path(exists=True, resolve_path=True))
@click.option("--python", "executables", multiple=True, type=click.Path(exists=True, path_type=Path))
def main(model: str, sentence_path: str, executables: tuple[Path, ...]) -> None:
    model = str(Path(model).resolve()) if Path(model).exists() else model
    pythons = [Path(sys.executable), *(executable.absolute() for executable in executables)]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    print_table_header(
        "Python", "First graph, s", "One sentence, ms", "Batch, sentences/s", "Digest of the graphs"
    )
    # Outside the repository, so that each executable imports its own installation.
    with TemporaryDirectory() as directory, chdir(directory):
        for python in pythons:
            output = time_process([python, "-c", _PARSING_SCRIPT, model, sentence_path], environment).output
            latency, throughput, digest = output.split()
            command = [python, "-m", "mrp_suite", "predict", model, "--text", "Owls hoot.", "--device", "cpu"]
            seconds = time_process(command, environment).cpu_seconds
            print_table_row(
                str(python),
                f"{seconds:.1f}",
                f"{1000 * float(latency):.1f}",
                f"{float(throughput):.0f}",
                digest,
            )


if __name__ == "__main__":
    main()
