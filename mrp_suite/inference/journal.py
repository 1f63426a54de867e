"""The `.partial` file beside an output: a journal of predictions, from which an interrupted run resumes.

The first line holds the run's settings. Each further line holds the predictions for one chunk, and the digest
of that chunk. A resumed run thus forms the same batches as an uninterrupted one, and detects a changed input.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from mrp_suite.errors import UsageError
from mrp_suite.inference.engine import BatchPrediction
from mrp_suite.inference.requests import Chunk, compute_chunk_digest, record_origins
from mrp_suite.utils.files import attach_path_to_errors, write_atomically

#: Yields the prediction for each chunk, in order. It may read ahead.
type ChunkPredictor = Callable[[Iterable[Chunk]], Iterator[BatchPrediction]]

logger = logging.getLogger(__name__)


class _Header(msgspec.Struct):
    settings: dict[str, Any] = msgspec.field(name="partial_output_of")


class _Record(msgspec.Struct):
    chunk_digest: str = msgspec.field(name="chunk")
    prediction: BatchPrediction = msgspec.field(name="parsed")


class PredictionJournal:
    """An append-only log of the predictions of one run.

    Args:
        path: The journal file, which need not exist.
        settings: Everything besides the input that the graphs depend on. The keys appear in error messages.
    """

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self.path = path
        self.settings = settings
        self._valid_byte_count = 0

    def replay_predictions(self, chunks: Iterator[Chunk]) -> Iterator[BatchPrediction]:
        """Yield the stored predictions, and consume the corresponding `chunks`.

        Raises:
            UsageError: If the file is not a journal, or was written with other settings or chunks.
        """
        if not self.path.exists():
            logger.info(f"There is no {self.path}, so parsing starts from the beginning.")
            return
        graph_count = 0
        with self.path.open("rb") as stream:
            self._check_header(_decode_line(stream.readline(), _Header))
            self._valid_byte_count = stream.tell()
            # A truncated or corrupt record is predicted again, as are all records after it.
            while record := _decode_line(stream.readline(), _Record):
                if record.chunk_digest != compute_chunk_digest(chunk := next(chunks, [])):
                    raise self._build_resume_error("was made from another input or other companion data")
                self._valid_byte_count = stream.tell()
                for graph in record.prediction.graphs:
                    graph.time = date.today().isoformat()
                record_origins(chunk, record.prediction.graphs)
                graph_count += len(record.prediction.graphs)
                yield record.prediction
        logger.info(f"Resuming after the {graph_count} graph(s) in {self.path}.")

    def record_predictions(
        self, predict_chunks: ChunkPredictor, chunks: Iterable[Chunk]
    ) -> Iterator[BatchPrediction]:
        """Yield the prediction for each of `chunks`, after appending it to the replayed records."""
        pending_digests: deque[str] = deque()

        def track_chunks() -> Iterator[Chunk]:
            for chunk in chunks:
                pending_digests.append(compute_chunk_digest(chunk))
                yield chunk

        for prediction in predict_chunks(track_chunks()):
            self._append_record(_Record(pending_digests.popleft(), prediction))
            yield prediction

    def _append_record(self, record: _Record) -> None:
        line = _encode_line(record)
        if not self._valid_byte_count:
            with write_atomically(self.path) as temporary_path:
                self._valid_byte_count = temporary_path.write_bytes(_encode_line(_Header(self.settings)))
        with attach_path_to_errors(self.path), self.path.open("ab") as stream:
            stream.truncate(self._valid_byte_count)
            self._valid_byte_count += stream.write(line)

    def _check_header(self, header: _Header | None) -> None:
        if header is None:
            raise self._build_resume_error("is not a partial output of `mrp predict`")
        if changed_keys := [key for key, value in self.settings.items() if header.settings.get(key) != value]:
            raise self._build_resume_error(f"was made with another {' and '.join(changed_keys)}")

    def _build_resume_error(self, reason: str) -> UsageError:
        return UsageError(f"cannot resume: {self.path} {reason}; omit --resume to start again")


def _encode_line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def _decode_line[T](line: bytes, value_type: type[T]) -> T | None:
    """Return None if `line` is truncated or corrupt."""
    try:
        return msgspec.json.decode(line, type=value_type) if line.endswith(b"\n") else None
    except msgspec.DecodeError, UnicodeDecodeError:
        return None
