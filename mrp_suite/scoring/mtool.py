"""Scoring with mtool, the official scorer of the MRP shared tasks, in a subprocess."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from mrp_suite.errors import MrpError, UsageError
from mrp_suite.formats.mrp import dumps
from mrp_suite.graph import Graph, Node
from mrp_suite.scoring.flavors import get_framework
from mrp_suite.scoring.metric import ALL, Counts, PairScore, reduce_graph
from mrp_suite.scoring.options import ScoreOptions, get_declared_options


class _MtoolMetric(NamedTuple):
    """The behavior of one of mtool's metrics."""

    #: Whether mtool can list the errors of each pair.
    lists_errors: bool = False
    #: Whether a score is optimal when mtool does not report `exact`; false for pure hill climbing.
    is_exact_by_default: bool = True
    #: Whether the graphs must be reduced to the conventions of the shared task first.
    needs_mrp_conventions: bool = True


_MTOOL_METRICS = {
    "mrp": _MtoolMetric(lists_errors=True),
    "smatch": _MtoolMetric(is_exact_by_default=False, needs_mrp_conventions=False),
    "ucca": _MtoolMetric(),
    "edm": _MtoolMetric(),
    "sdp": _MtoolMetric(),
}
_INSTALL_HINT = (
    "run `git clone https://github.com/cfmrp/mtool` and set MTOOL_HOME to that directory "
    "(the PyPI package named mtool is another program)"
)
# mtool uses an alias that NumPy 1.24 removed.
_SITECUSTOMIZE_SOURCE = "import numpy\nnumpy.int = int\n"


def find_mtool_command(home: str | None = None) -> list[str]:
    """Return the command that runs the checkout in `home` or `MTOOL_HOME`, or else an installed mtool.

    Raises:
        MrpError: There is no mtool.
    """
    if home := home or os.environ.get("MTOOL_HOME"):
        if not Path(home, "main.py").is_file():
            raise MrpError(f"{home} is not a checkout of mtool; {_INSTALL_HINT}")
        return [sys.executable, str(Path(home, "main.py").resolve())]
    search_path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if executable := shutil.which("mtool", path=search_path):
        return [executable]
    raise MrpError(f"mtool is not installed; {_INSTALL_HINT}")


def build_mtool_environment(directory: Path) -> dict[str, str]:
    """Write `sitecustomize.py` to `directory`; return an environment that runs mtool on current NumPy."""
    (directory / "sitecustomize.py").write_text(_SITECUSTOMIZE_SOURCE)
    python_path = os.pathsep.join(filter(None, [str(directory), os.environ.get("PYTHONPATH")]))
    return {**os.environ, "PYTHONPATH": python_path, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


def check_mtool_support(metric_name: str, options: ScoreOptions) -> None:
    """Raise a `UsageError` if mtool lacks the metric or cannot honor one of `options`."""
    if metric_name not in _MTOOL_METRICS:
        raise UsageError(f"mtool has no metric {metric_name!r}, only {', '.join(_MTOOL_METRICS)}")
    is_requested = {
        "analysis (--analysis)": options.analysis,
        "breakdown (--breakdown)": options.breakdown,
        "effort (--effort); it runs with its own limits": options.effort != 1,
        f"errors (--errors) with metric {metric_name!r}": (
            options.errors and not _MTOOL_METRICS[metric_name].lists_errors
        ),
    }
    for name, option in get_declared_options(type(options)).items():
        is_requested[str(option)] = (
            not option.spec.is_preprocessing and getattr(options, name) != option.default
        )
    if unsupported := [description for description, requested in is_requested.items() if requested]:
        raise UsageError(f"scorer 'mtool' does not support {unsupported[0]}")


def score_with_mtool(
    metric_name: str, pairs: Iterator[tuple[Graph, Graph]], worker_count: int, list_errors: bool
) -> Iterator[PairScore]:
    """Yield mtool's score of each (gold, system) pair, under its default search limits.

    Raises:
        MrpError: mtool is not installed, fails, or omits a pair.
    """
    metric = _MTOOL_METRICS[metric_name]
    command = [
        *find_mtool_command(),
        "--read",
        "mrp",
        "--score",
        metric_name,
        "--trace",
        "--gold",
        "gold.mrp",
    ]
    # mtool's worker processes do not return their error lists.
    command += ["--errors", "errors.json"] if list_errors else ["--cores", str(worker_count)]
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        graph_ids = _write_pairs(pairs, directory, metric.needs_mrp_conventions)
        exit_status, stderr = _run_mtool([*command, "system.mrp", "scores.json"], directory)
        error_message = "".join(stderr.strip().splitlines()[-1:])
        if exit_status or not (directory / "scores.json").is_file():
            raise MrpError(f"mtool ({command[0]}) failed: {error_message}")
        scores = _flatten_entries(json.loads((directory / "scores.json").read_bytes())["scores"])
        errors = _flatten_entries(json.loads((directory / "errors.json").read_bytes())) if list_errors else {}
    for index, graph_id in enumerate(graph_ids):
        if (entry := scores.get(str(index))) is None:
            raise MrpError(f"mtool returned no score for graph {graph_id}: {error_message}")
        is_exact = entry.get("exact", metric.is_exact_by_default)
        yield PairScore(dict(_parse_counts(entry)), is_exact, None, errors.get(str(index)))


def _run_mtool(command: list[str], directory: Path) -> tuple[int, str]:
    """Return the exit status and standard error. An interruption also kills the workers of `--cores`."""
    with subprocess.Popen(
        command,
        cwd=directory,
        env=build_mtool_environment(directory),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        process_group=0,
    ) as process:
        try:
            _, stderr = process.communicate()
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    return process.returncode, stderr


def _write_pairs(pairs: Iterator[tuple[Graph, Graph]], directory: Path, apply_conventions: bool) -> list[str]:
    """Write each pair with its index as id, so that mtool keeps the pairing, and return the original ids."""
    graph_ids: list[str] = []
    with (
        (directory / "gold.mrp").open("w", encoding="utf-8") as gold_stream,
        (directory / "system.mrp").open("w", encoding="utf-8") as system_stream,
    ):
        for gold, system in pairs:
            framework_name = gold.framework or system.framework
            framework = get_framework(framework_name)
            header = {"id": str(len(graph_ids)), "framework": framework_name, "flavor": gold.flavor}
            for graph, stream in ((gold, gold_stream), (system, system_stream)):
                graph = (
                    reduce_graph(graph, framework)
                    if apply_conventions
                    else framework.remove_alignments(graph)
                )
                # mtool returns no score for an empty graph, and an unlabeled node adds no tuple.
                nodes = graph.nodes or [Node(0)]
                graph = replace(graph, **header, language="eng", time="2020-01-01", nodes=nodes, extra=None)
                stream.write(dumps(graph) + "\n")
            graph_ids.append(gold.id)
    return graph_ids


def _flatten_entries(entries: Mapping[str, Any]) -> dict[str, Any]:
    """Return a report's entries by pair index. For the MRP metric, mtool nests them by framework."""
    entries_by_index: dict[str, Any] = {}
    for key, entry in entries.items():
        entries_by_index.update({key: entry} if key.isdigit() else entry)
    return entries_by_index


def _parse_counts(entry: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, Counts]]:
    """Yield the dotted name and the counts of each part in a nested report entry."""
    if "g" in entry:
        yield ".".join(path) or ALL, Counts(entry["g"], entry["s"], entry["c"])
    for name, child in entry.items():
        if isinstance(child, dict):
            yield from _parse_counts(child, (*path, name))
