"""The trainer's data for each task: prepared examples, dev graphs and the encoder's vectors."""

import logging
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from msgspec.structs import replace
from torch import Tensor

from mrp_suite.errors import DataError
from mrp_suite.graph import Flavor, Token
from mrp_suite.graph.editing import clear_anchors
from mrp_suite.inference.engine import InferenceEngine, log_failures
from mrp_suite.inference.requests import Request
from mrp_suite.neural.model import Model, Task
from mrp_suite.runtime.batching import AdaptiveBatcher
from mrp_suite.runtime.distributed import DistributedContext
from mrp_suite.scoring import evaluate
from mrp_suite.text.sentences import get_length_violation
from mrp_suite.training.corpora import TrainingCorpus
from mrp_suite.training.data import Corpus, log_oracle_failures
from mrp_suite.training.sampling import WeightedCorpus
from mrp_suite.transitions.replay import OracleError
from mrp_suite.utils.progress import show_progress

MAX_CALIBRATION_SENTENCES = 300

logger = logging.getLogger(__name__)


@dataclass
class TaskData:
    """One task's training and dev data."""

    sentences: list[Sequence[Token]]
    #: The result of `Parser.prepare` for each of `sentences`.
    prepared_examples: list[Any]
    #: The consecutive ranges of `prepared_examples` that come from each training corpus.
    corpora: list[WeightedCorpus]
    dev: Corpus
    #: The ids of the training graphs that are too long or could not be prepared.
    skipped_ids: list[str]
    #: (tokens, layers, width) for each sentence; None if the encoder is fine-tuned.
    vectors: list[Tensor] | None = None
    dev_vectors: list[Tensor] | None = None

    def compute_dev_f1(self, engine: InferenceEngine, task_name: str, metric: str) -> float:
        """Parse the dev sentences, and return their F1 by `metric` with quick matching."""
        requests = [Request(sentence, [task_name], has_auto_id=False) for sentence in self.dev.sentences]
        predicted_graphs = log_failures(engine.predict_chunk(requests, self.dev_vectors))
        # Paired by index, because the ids of different dev corpora may collide.
        gold, system = (
            [replace(graph, id=str(index)) for index, graph in enumerate(graphs)]
            for graphs in (self.dev.graphs, predicted_graphs)
        )
        return evaluate(gold, system, metric, effort="quick").f1


def prepare_task_data(
    task: Task, corpora: Sequence[TrainingCorpus], dev: Corpus, is_vocabulary_stale: bool = False
) -> TaskData:
    """Call the parser's `prepare` on each training example, and log and skip those that it rejects.

    Args:
        task: Supplies the parser.
        corpora: The training corpora.
        dev: The dev corpus. Unanchored frameworks lose their alignments, in place.
        is_vocabulary_stale: Whether the parser's vocabulary was built from other examples. If so, examples
            with labels outside it are skipped too.

    Raises:
        DataError: Every example is skipped.
    """
    sentences, failures, weighted_corpora = [], [], []
    prepared_examples: list[Any] = []
    example_count = sum(len(corpus.examples) for corpus in corpora)
    with show_progress(f"Preparing {task.name}", example_count) as advance_progress:
        for corpus in corpora:
            start = len(prepared_examples)
            for example in corpus.examples:
                try:
                    if not example.tokens:
                        raise OracleError("its sentence is empty")
                    if not example.graph.nodes:
                        raise OracleError("it has no nodes, and would train the parser to predict none")
                    prepared_examples.append(task.parser.prepare(example))
                    sentences.append(example.tokens)
                except OracleError as error:
                    failures.append((corpus.id_prefix + example.graph.id, str(error)))
                except (LookupError, ValueError) as error:
                    if not is_vocabulary_stale:
                        raise
                    reason = f"not in the checkpoint's vocabulary: {error}"
                    failures.append((corpus.id_prefix + example.graph.id, reason))
                advance_progress(1)
            weighted_corpora.append(WeightedCorpus(len(prepared_examples) - start, corpus.weight))
    log_oracle_failures(failures, example_count, "training leaves out")
    if not prepared_examples:
        raise DataError(f"none of the training graphs of the task {task.name!r} can be learned")
    if task.framework.flavor == Flavor.UNANCHORED:
        for graph in dev.graphs:
            clear_anchors(graph)  # predictions have none, so they would count as missing
    logger.info(
        f"{task.name}: {len(prepared_examples)} training graphs of {sum(map(len, sentences))} tokens, "
        f"{len(dev.graphs)} dev graphs."
    )
    skipped_ids = [graph_id for corpus in corpora for graph_id in corpus.too_long_ids]
    skipped_ids += [graph_id for graph_id, _ in failures]
    return TaskData(sentences, prepared_examples, weighted_corpora, dev, skipped_ids)


def precompute_vectors(
    model: Model, task_data: dict[str, TaskData], calibrate: bool, distributed: DistributedContext
) -> None:
    """Set each task's `vectors` and `dev_vectors` from the cache, if the encoder is frozen.

    Args:
        model: Supplies the encoder.
        task_data: The data of each task.
        calibrate: If true, also calibrate the model's scalar mix on a sample of training sentences.
        distributed: The ranks that share the work.
    """
    calibration_vectors = []
    for name, data in task_data.items():
        sample_slice = slice(None, None, len(data.sentences) // MAX_CALIBRATION_SENTENCES + 1)
        if model.encoder.trainable:
            calibration_vectors += _encode_without_cache(model, data.sentences[sample_slice])
            continue
        dev = [[] if get_length_violation(sentence) else sentence.tokens for sentence in data.dev.sentences]
        sentences = data.sentences + [tokens for tokens in dev if tokens]
        if distributed.world_size > 1:
            # Each rank encodes one shard; with a shared cache, it then finds the other shards there.
            _encode_with_cache(model, sentences[distributed.rank :: distributed.world_size], name)
            distributed.wait_at_barrier()
        vectors = iter(_encode_with_cache(model, sentences, name))
        data.vectors = [next(vectors) for _ in data.sentences]
        data.dev_vectors = [next(vectors) if tokens else torch.empty(0) for tokens in dev]
        calibration_vectors += data.vectors[sample_slice]
    model.encoder.release()
    if calibrate:
        model.scalar_mix.calibrate(torch.cat(calibration_vectors))
    distributed.broadcast_parameters(model.scalar_mix)


@torch.no_grad()
def _encode_without_cache(model: Model, sentences: list[Sequence[Token]]) -> list[Tensor]:
    return AdaptiveBatcher(sys.maxsize).map_with_oom_retry(
        lambda indices: model.encode([sentences[index] for index in indices]),
        list(map(len, sentences)),
        list(range(len(sentences))),
    )


def _encode_with_cache(model: Model, sentences: list[Sequence[Token]], task_name: str) -> list[Tensor]:
    with show_progress(f"Encoding {task_name}", len(sentences)) as advance_progress:
        return model.encode_with_cache(sentences, advance_progress)
