"""Calibration of a saved model's confidence on gold graphs."""

import logging
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path

import msgspec

from mrp_suite.errors import DataError, UsageError
from mrp_suite.graph import Graph
from mrp_suite.graph.confidence import Calibration
from mrp_suite.graph.model import get_failure_reason
from mrp_suite.inference.predictor import Predictor
from mrp_suite.scoring.calibration import (
    Outcome,
    Outcomes,
    collect_outcomes,
    compute_calibration_error,
    fit_platt_scaling,
)
from mrp_suite.storage.archive import ARCHIVE_FILE, DESCRIPTION_FILE
from mrp_suite.utils.files import write_atomically

logger = logging.getLogger(__name__)


def predict_outcomes(predictor: Predictor, gold_graphs: Iterable[Graph]) -> dict[str, Outcomes]:
    """Parse the sentences of `gold_graphs` with confidence, and return the outcomes by framework.

    Raises:
        DataError: A graph has no input text, or no graph has nodes and a framework of the model.
    """
    frameworks = [task.framework.name for task in predictor.model.tasks.values()]
    default_framework = frameworks[0] if len(set(frameworks)) == 1 else None
    graphs_by_framework = defaultdict(list)
    for graph in gold_graphs:
        if graph.nodes and (framework := graph.framework or default_framework) in frameworks:
            if graph.input is None:
                raise DataError(f"graph {graph.id} has no input text")
            graphs_by_framework[framework].append(graph)
    outcomes = {}
    for framework, graphs in graphs_by_framework.items():
        inputs = [
            Graph(str(index), language=gold.language, input=gold.input) for index, gold in enumerate(graphs)
        ]
        system_graphs = predictor.stream(inputs, frameworks=[framework], confidence=True)
        pairs = [(graphs[int(graph.id)], graph) for graph in system_graphs if not get_failure_reason(graph)]
        if pairs:
            outcomes[framework] = collect_outcomes(pairs)
    if not outcomes:
        raise DataError(f"there is no gold graph of the model's frameworks ({', '.join(frameworks)})")
    return outcomes


def calibrate_model(model_path: Path, gold_graphs: Iterable[Graph], device: str | None = None) -> None:
    """Fit a `Calibration` for each framework of `gold_graphs`, and store it in the model's `model.json`.

    Args:
        model_path: A run directory, whose archive is updated too, or an archive.
        gold_graphs: Held-out graphs.
        device: Where to parse.

    Raises:
        UsageError: `model_path` does not exist.
        DataError: See `predict_outcomes`.
    """
    if not model_path.exists():
        raise UsageError(f"{model_path} does not exist; calibration modifies a model directory or archive")
    predictor = Predictor.from_path(model_path, device)
    calibrations, predictor.model.calibration = dict(predictor.model.calibration), {}
    for framework, (nodes, edges, graphs) in predict_outcomes(predictor, gold_graphs).items():
        calibrations[framework] = calibration = Calibration(
            fit_platt_scaling(nodes), fit_platt_scaling(edges)
        )
        for name, outcomes, scaling in (
            ("nodes", nodes, calibration.nodes),
            ("edges", edges, calibration.edges),
        ):
            scaled = [Outcome(scaling.apply(confidence), accuracy) for confidence, accuracy in outcomes]
            logger.info(
                f"Expected calibration error of the {name} of {len(graphs)} {framework} graph(s): "
                f"{compute_calibration_error(outcomes):.3f} before, "
                f"{compute_calibration_error(scaled):.3f} after."
            )
    _store_calibrations(model_path, calibrations)


def _store_calibrations(model_path: Path, calibrations: Mapping[str, Calibration]) -> None:
    def update_description(content: bytes) -> bytes:
        # As a dict, so that the format version and all other fields stay as stored.
        description = msgspec.json.decode(content) | {"calibration": calibrations}
        return msgspec.json.format(msgspec.json.encode(description)) + b"\n"

    archive_path = model_path / ARCHIVE_FILE if model_path.is_dir() else model_path
    if archive_path.exists():
        with (
            write_atomically(archive_path) as temporary_path,
            tarfile.open(archive_path) as source,
            tarfile.open(temporary_path, "w:gz") as target,
        ):
            for member in source:
                stream = source.extractfile(member)
                if stream and Path(member.name) == Path(DESCRIPTION_FILE):
                    member.size = len(content := update_description(stream.read()))
                    stream = BytesIO(content)
                target.addfile(member, stream)
    if model_path.is_dir():
        with write_atomically(model_path / DESCRIPTION_FILE) as temporary_path:
            temporary_path.write_bytes(update_description((model_path / DESCRIPTION_FILE).read_bytes()))
