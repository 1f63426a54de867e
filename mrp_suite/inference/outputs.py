"""Writing predictions to an output file, through a journal that lasts until the output is complete."""

import glob
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from mrp_suite import formats
from mrp_suite.errors import DataError, UsageError
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.io import get_writer
from mrp_suite.formats.path_checks import check_data_paths, check_not_overwriting
from mrp_suite.graph import Graph
from mrp_suite.inference.engine import BatchPrediction, filter_by_confidence, log_failures
from mrp_suite.inference.journal import ChunkPredictor, PredictionJournal
from mrp_suite.inference.requests import Chunk
from mrp_suite.storage.run_directory import list_run_files
from mrp_suite.utils.files import STANDARD_STREAM, remove_temporary_files
from mrp_suite.utils.progress import show_progress

logger = logging.getLogger(__name__)


@dataclass
class OutputSummary:
    """The counts of a complete output.

    Attributes:
        graph_count: The number of graphs predicted.
        failure_count: How many of them are empty because their sentence failed.
        omitted_count: How many of them were not written because of `min_confidence`.
    """

    graph_count: int = 0
    failure_count: int = 0
    omitted_count: int = 0

    def raise_for_failures(self) -> None:
        """Raise `DataError` if any sentence failed."""
        if self.failure_count:
            raise DataError(
                f"{self.failure_count} of {self.graph_count} graph(s) failed and are empty; "
                "the output is complete"
            )


class _AllSentencesFailedError(DataError):
    """Every sentence failed, and the output would replace an existing one."""


def get_journal_path(output_path: str) -> Path | None:
    """Return the journal's path, or None for standard output, a pipe or a device, which cannot be resumed."""
    path = Path(output_path)
    if output_path == STANDARD_STREAM or (path.exists() and not path.is_file() and not path.is_dir()):
        return None
    return Path(f"{path.resolve()}.partial")


def check_prediction_output(
    output_path: str,
    output_format: str | None,
    model_path: str | None,
    data_paths: Sequence[str],
    resume: bool,
) -> None:
    """Check that the output can store graphs, and that neither it nor its journal replaces an input.

    Args:
        output_path: A file, a directory or `-`.
        output_format: Inferred from `output_path` by default.
        model_path: The model's directory or archive, if it has one.
        data_paths: The input and the companion data.
        resume: Whether the run is to resume, which requires a journal.

    Raises:
        UsageError: If a check fails.
    """
    check_not_overwriting(output_path, model_path)
    check_data_paths(output_path, *data_paths)
    if model_path:
        check_not_overwriting(output_path, *map(str, list_run_files(Path(model_path).expanduser())))
    if not get_writer(output_path, output_format).stores_graphs:
        raise UsageError("this output format holds no graphs; name a file such as out.mrp, or use --to")
    if journal_path := get_journal_path(output_path):
        check_not_overwriting(str(journal_path), model_path, *data_paths)
    elif resume:
        raise UsageError("--resume needs the output file of the interrupted run (-o)")


def write_predictions(
    predict_chunks: ChunkPredictor,
    chunks: Iterator[Chunk],
    output_path: str,
    output_format: str | None,
    journal: PredictionJournal | None,
    resume: bool,
    min_confidence: float = 0.0,
) -> OutputSummary:
    """Predict `chunks`, write their graphs, and delete the journal.

    Args:
        predict_chunks: Runs the model.
        chunks: All chunks of the input.
        output_path: A file, a directory or `-`.
        output_format: Inferred from `output_path` by default.
        journal: Records the predictions; None if the output cannot be resumed.
        resume: If true, predict only the chunks that `journal` lacks.
        min_confidence: Graphs with a lower confidence are journaled but not written.

    Raises:
        DataError: If every sentence failed and the output exists already; it is left unchanged.
    """
    if journal is None:
        return _write_graphs(predict_chunks(chunks), output_path, output_format, min_confidence)
    if resume or journal.path.exists():
        for name in (journal.path.stem, journal.path.name):
            remove_temporary_files(journal.path.parent, glob.escape(name))
        if not resume:
            logger.warning(f"Restarting; --resume would continue from {journal.path}.")
    replayed_predictions = journal.replay_predictions(chunks) if resume else ()
    predictions = chain(replayed_predictions, journal.record_predictions(predict_chunks, chunks))
    try:
        summary = _write_graphs(predictions, output_path, output_format, min_confidence)
    except _AllSentencesFailedError:
        journal.path.unlink()
        raise
    journal.path.unlink()
    return summary


def check_output_replacement(summary: OutputSummary, output_path: str) -> None:
    """Raise `DataError` if every sentence failed and `output_path` is a nonempty file.

    Call it before the writer commits, so that an existing output is not replaced by empty graphs alone.
    """
    path = Path(output_path)
    has_content = output_path != STANDARD_STREAM and path.is_file() and path.stat().st_size > 0
    if has_content and summary.failure_count == summary.graph_count:
        raise _AllSentencesFailedError(
            f"no sentence could be parsed, so the existing {output_path} is unchanged"
        )


def _write_graphs(
    predictions: Iterable[BatchPrediction], output_path: str, output_format: str | None, min_confidence: float
) -> OutputSummary:
    summary = OutputSummary()

    def stream_graphs() -> Iterator[Graph]:
        with show_progress("Parsing", None, output_path != STANDARD_STREAM) as advance:
            for prediction in predictions:
                summary.graph_count += len(prediction.graphs)
                summary.failure_count += len(prediction.failures)
                advance(len(prediction.graphs))
                graphs = filter_by_confidence(log_failures(prediction), min_confidence)
                summary.omitted_count += len(prediction.graphs) - len(graphs)
                yield from graphs
        check_output_replacement(summary, output_path)

    log_dropped_counts(formats.write(stream_graphs(), output_path, output_format))
    if min_confidence:
        logger.info(
            f"Kept {summary.graph_count - summary.omitted_count} of {summary.graph_count} graph(s), "
            f"with a confidence of at least {min_confidence}."
        )
    elif not summary.failure_count:
        logger.info(f"Made {summary.graph_count} graph(s).")
    return summary
