"""Batched inference that isolates failures: a sentence that raises does not fail the rest of its batch."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from mrp_suite.errors import ModelError, PluginError, UsageError
from mrp_suite.formats.base import mark_auto_id
from mrp_suite.graph import Graph, Token
from mrp_suite.graph.confidence import get_confidence
from mrp_suite.graph.model import mark_failed
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.inference.requests import Request, record_origins
from mrp_suite.neural.model import Model, Task
from mrp_suite.runtime.batching import AdaptiveBatcher, batch_by_token_count
from mrp_suite.text.sentences import get_length_violation

DEFAULT_BATCH_TOKENS = 4000
# These do not depend on the sentence, so retrying with a smaller batch cannot help.
_FATAL_ERRORS = (ModelError, PluginError, UsageError, OSError, torch.AcceleratorError)

logger = logging.getLogger(__name__)


class BatchPrediction(NamedTuple):
    """The result for one chunk of requests.

    Attributes:
        graphs: A graph for each request and task, in request order.
        failures: A message for each graph that is empty because its sentence failed.
    """

    graphs: list[Graph]
    failures: list[str]


def log_failures(prediction: BatchPrediction) -> list[Graph]:
    """Log a warning for each failure in `prediction`, and return its graphs."""
    for message in prediction.failures:
        logger.warning(message)
    return prediction.graphs


def check_min_confidence(min_confidence: float) -> None:
    """Raise `UsageError` unless `min_confidence` is a probability."""
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"min_confidence must be between 0 and 1, got {min_confidence}")


def filter_by_confidence(graphs: list[Graph], min_confidence: float) -> list[Graph]:
    """Return the graphs whose confidence is at least `min_confidence`; all of them if that is 0."""
    return [graph for graph in graphs if (get_confidence(graph) or 0) >= min_confidence]


class InferenceEngine:
    """Encodes and decodes chunks of requests in batches.

    Args:
        model: The model to run.
        beam: The beam size; by default each task's configured one.
        batch_tokens: The maximum number of tokens in a batch. It is reduced if the device runs out of memory.
        alignments: If true, keep the anchors of unanchored graphs.
        use_cache: If true and the encoder is frozen, cache its vectors on disk.
        confidence: If true, store a probability in `extra` of each node, edge and graph.

    Raises:
        UsageError: If `beam` or `batch_tokens` is less than 1.
    """

    def __init__(
        self,
        model: Model,
        beam: int | None = None,
        batch_tokens: int = DEFAULT_BATCH_TOKENS,
        alignments: bool = False,
        use_cache: bool = False,
        confidence: bool = False,
    ) -> None:
        if beam is not None and beam < 1:
            raise UsageError(f"beam must be >= 1, got {beam}")
        if batch_tokens < 1:
            raise UsageError(f"batch_tokens must be >= 1, got {batch_tokens}")
        self.model = model
        self.beam = beam
        self.alignments = alignments
        self.confidence = confidence
        self.use_cache = use_cache and not model.encoder.trainable
        self._batcher = AdaptiveBatcher(batch_tokens)

    @torch.inference_mode()
    def predict_chunk(
        self, chunk: Sequence[Request], cached_vectors: Sequence[Tensor] | None = None
    ) -> BatchPrediction:
        """Predict a graph for each request and task, encoding each sentence once for all its tasks.

        Args:
            chunk: The requests.
            cached_vectors: The encoder's output for each request, of shape (tokens, layers, hidden_size).
                If provided, the encoder is not run.
        """
        sentences = [request.sentence for request in chunk]
        # The failure reason by request index.
        reasons = {
            index: violation
            for index, sentence in enumerate(sentences)
            if (violation := get_length_violation(sentence))
        }
        lengths = [
            0 if index in reasons else len(sentence.tokens) for index, sentence in enumerate(sentences)
        ]
        vectors = dict(enumerate(cached_vectors or ()))
        if not vectors:
            vectors = self._map_batches(
                lambda batch: self._encode_sentences([sentences[index].tokens for index in batch]),
                lengths,
                reasons,
            )
        task_results = {
            name: self._predict_task(task, chunk, lengths, vectors, dict(reasons))
            for name, task in self.model.tasks.items()
        }
        prediction = BatchPrediction([], [])
        for index, (sentence, task_names, has_auto_id, *_) in enumerate(chunk):
            for task_name in task_names:
                task_graphs, task_reasons = task_results[task_name]
                framework = self.model.tasks[task_name].framework
                graph = task_graphs.get(index) or postprocess_graph(
                    framework, Graph(""), sentence._replace(tokens=[]), confidence=self.confidence
                )
                if has_auto_id:
                    mark_auto_id(graph)
                prediction.graphs.append(graph)
                if reason := task_reasons.get(index):
                    mark_failed(graph, reason)
                    prediction.failures.append(
                        f"Sentence {sentence.id} gets an empty {framework.name} graph: {reason}"
                    )
        record_origins(chunk, prediction.graphs)
        return prediction

    def _encode_sentences(self, sentences: Sequence[Sequence[Token]]) -> list[Tensor]:
        if self.use_cache:
            return self.model.encode_with_cache(sentences, lambda _: None)
        return self.model.encode(sentences)

    def _predict_task(
        self,
        task: Task,
        chunk: Sequence[Request],
        lengths: Sequence[int],
        vectors: Mapping[int, Tensor],
        reasons: dict[int, str],
    ) -> tuple[dict[int, Graph], dict[int, str]]:
        """Return the graphs of `task` and the failure reasons, both by request index."""

        def decode_batch(batch: list[int]) -> list[Graph]:
            sentences = [chunk[index].sentence for index in batch]
            word_vectors = self.model.compute_word_vectors([vectors[index] for index in batch], task.name)
            tokens = [sentence.tokens for sentence in sentences]
            decode = task.parser.decode_with_confidence if self.confidence else task.parser.decode
            calibration = self.model.calibration.get(task.framework.name)
            encoded_graphs = decode(word_vectors, tokens, self.beam or task.beam)
            return [
                postprocess_graph(
                    task.framework, graph, sentence, self.alignments, self.confidence, calibration
                )
                for graph, sentence in zip(encoded_graphs, sentences, strict=True)
            ]

        task_lengths = [
            length if task.name in chunk[index].task_names and index not in reasons else 0
            for index, length in enumerate(lengths)
        ]
        return self._map_batches(decode_batch, task_lengths, reasons), reasons

    def _map_batches[T](
        self, function: Callable[[list[int]], Sequence[T]], lengths: Sequence[int], reasons: dict[int, str]
    ) -> dict[int, T]:
        """Call `function` on batches of the indices whose length is nonzero, and return the results by index.

        A batch that raises is bisected until the failing sentence is isolated; its error goes to `reasons`.
        """
        results: dict[int, T] = {}
        batches = (
            [index for index in batch if lengths[index]]
            for batch in batch_by_token_count(lengths, self._batcher.max_tokens)
        )
        pending_batches = [batch for batch in batches if batch][::-1]
        while pending_batches:
            batch = pending_batches.pop()
            try:
                outputs = self._batcher.map_with_oom_retry(function, lengths, batch)
                results.update(zip(batch, outputs, strict=True))
            except _FATAL_ERRORS:
                raise
            except Exception as error:
                if midpoint := len(batch) // 2:
                    pending_batches += [batch[midpoint:], batch[:midpoint]]
                elif isinstance(error, torch.OutOfMemoryError):
                    reasons[batch[0]] = "the device is out of memory, even for this sentence alone"
                else:
                    reasons[batch[0]] = f"{type(error).__name__}: {error}"
        return results
