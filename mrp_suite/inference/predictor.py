"""Prediction of graphs from text with a trained model."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any, Self, cast

from mrp_suite.errors import UsageError
from mrp_suite.graph import Graph
from mrp_suite.inference.engine import (
    DEFAULT_BATCH_TOKENS,
    InferenceEngine,
    check_min_confidence,
    filter_by_confidence,
    log_failures,
)
from mrp_suite.inference.inputs import Input, read_inputs, split_texts
from mrp_suite.inference.journal import PredictionJournal
from mrp_suite.inference.outputs import (
    OutputSummary,
    check_prediction_output,
    get_journal_path,
    write_predictions,
)
from mrp_suite.inference.requests import build_chunks, build_requests
from mrp_suite.inference.task_selection import filter_tasks, get_default_language
from mrp_suite.neural.model import Model
from mrp_suite.runtime.devices import choose_device
from mrp_suite.runtime.distributed import SINGLE_PROCESS, DistributedContext
from mrp_suite.storage.archive import load_model
from mrp_suite.storage.fingerprint import compute_model_digest
from mrp_suite.text.companion import Companion
from mrp_suite.text.documents import is_spacy_text
from mrp_suite.text.input_checks import check_for_prose
from mrp_suite.utils.files import PathLike
from mrp_suite.utils.languages import normalize_language_code

logger = logging.getLogger(__name__)


class Predictor:
    """Parses text with a trained model; `mrp_suite.load` returns one.

    Args:
        model: The model, which is put in evaluation mode.
        use_cache: If true and the encoder is frozen, cache its vectors on disk.
        model_path: Where `model` was loaded from; `predict_file` does not overwrite its files.
    """

    def __init__(self, model: Model, use_cache: bool = False, model_path: str | None = None) -> None:
        self.model = model.eval()
        self.use_cache = use_cache
        self.model_path = model_path

    @classmethod
    def from_path(cls, model_path: PathLike, device: str | None = None) -> Self:
        """Load a model directory, archive or starter model onto `device`; see `mrp_suite.load`."""
        return cls(load_model(model_path).to(choose_device(device)), model_path=os.fspath(model_path))

    def parse(self, inputs: Iterable[Input], **options: Any) -> list[Graph]:
        """Return the graphs of `stream(inputs, **options)` as a list."""
        return list(self.stream(inputs, **options))

    def stream(
        self,
        inputs: Iterable[Input],
        language: str | None = None,
        companion: Companion | PathLike | None = None,
        beam: int | None = None,
        batch_tokens: int = DEFAULT_BATCH_TOKENS,
        alignments: bool = False,
        frameworks: Sequence[str] = (),
        split_sentences: bool = False,
        confidence: bool = False,
        min_confidence: float = 0.0,
    ) -> Iterator[Graph]:
        """Yield a graph for each input and each of its target frameworks, in order and in constant memory.

        A sentence that fails gets an empty graph and a warning; `get_failure_reason` returns the reason.

        Args:
            inputs: Strings, token lists, graphs or spaCy documents; or one `Doc`. Sentences without an id
                are numbered from 1, and `evaluate` pairs their graphs with gold in order.
            language: The language of inputs that specify none; by default the model's first.
            companion: Tokens, lemmas and tags by id, or their file.
            beam: The beam size; by default the model's.
            batch_tokens: The maximum number of tokens in a batch.
            alignments: If true, the nodes of unanchored frameworks have their tokens as anchors.
            frameworks: Parse only into these; by default into all of the model's.
            split_sentences: If true, `inputs` is running text: strings, or one open file.
            confidence: If true, each node, edge and graph has a probability in `extra["confidence"]`.
            min_confidence: If positive, implies `confidence`, and graphs below it are omitted.

        Raises:
            UsageError: If an option or the type of an input is invalid.
            DataError: If an input is malformed, or the model supports none of the inputs.
        """
        inputs = [cast(Input, inputs)] if is_spacy_text(inputs) else inputs
        if isinstance(inputs, str | Graph):
            raise UsageError(f"inputs must be a list of sentences, got a single {type(inputs).__name__}")
        check_min_confidence(min_confidence)
        confidence = confidence or min_confidence > 0
        engine = InferenceEngine(self.model, beam, batch_tokens, alignments, self.use_cache, confidence)
        tasks = filter_tasks(self.model.tasks.values(), _to_strings(frameworks))
        default_language = get_default_language(tasks, language)
        if split_sentences:
            inputs = split_texts(inputs, default_language)
        else:
            inputs = check_for_prose(inputs, _get_raw_text, default_language, "split_sentences=True")
        if isinstance(companion, str | os.PathLike):
            companion = Companion.load(companion)
        requests = build_requests(inputs, tasks, language, companion, self.model.tokenizers)
        failure_count = 0
        for chunk in build_chunks(requests, self.model, batch_tokens):
            prediction = engine.predict_chunk(chunk)
            failure_count += len(prediction.failures)
            yield from filter_by_confidence(log_failures(prediction), min_confidence)
        if failure_count:
            logger.warning(f"{failure_count} graph(s) failed and are empty.")

    def predict_file(
        self,
        source: PathLike | Sequence[str],
        output_path: PathLike,
        *,
        input_format: str | None = None,
        output_format: str | None = None,
        resume: bool = False,
        distributed: DistributedContext = SINGLE_PROCESS,
        language: str | None = None,
        companion: PathLike | Sequence[PathLike] | None = None,
        beam: int | None = None,
        batch_tokens: int = DEFAULT_BATCH_TOKENS,
        alignments: bool = False,
        frameworks: Sequence[str] = (),
        split_sentences: bool = False,
        confidence: bool = False,
        min_confidence: float = 0.0,
    ) -> OutputSummary:
        """Parse `source` into `output_path` in constant memory, as `mrp predict` does.

        An input that occurs repeatedly in a file is parsed once. Until the output is complete, predictions
        are journaled in `<output_path>.partial`. The arguments not described here are those of `stream`.

        Args:
            source: A file, a directory, `-` for standard input, or a list of sentences.
            output_path: A file, a directory, or `-` for standard output.
            input_format: The format of `source`; detected by default.
            output_format: Inferred from `output_path` by default.
            resume: If true, continue from the journal of an interrupted run.
            distributed: The processes that share the work. All must call this method; rank 0 reads and
                writes.
            companion: One or more files of tokens, lemmas and tags.

        Returns:
            The numbers of written and of failed graphs; both are 0 on ranks other than 0.

        Raises:
            UsageError: If the output would replace an input, or the journal belongs to another run.
            DataError: If `source` is malformed, or if every sentence failed and the output exists already.
        """
        output_path = os.fspath(output_path)
        companion_paths, frameworks = _to_strings(companion or ()), _to_strings(frameworks)
        language = normalize_language_code(language)
        source = os.fspath(source) if isinstance(source, os.PathLike) else source
        data_paths = [source, *companion_paths] if isinstance(source, str) else companion_paths
        check_prediction_output(output_path, output_format, self.model_path, data_paths, resume)

        check_min_confidence(min_confidence)
        confidence = confidence or min_confidence > 0
        engine = InferenceEngine(self.model, beam, batch_tokens, alignments, self.use_cache, confidence)
        get_model_digest = cache(partial(compute_model_digest, self.model))
        distributed.check_ranks_equal(
            lambda: repr((get_model_digest(), beam, batch_tokens, alignments, confidence)),
            "model and options",
        )
        if not distributed.is_main_process:
            distributed.run_worker_loop(engine.predict_chunk)
            return OutputSummary()

        tasks = filter_tasks(self.model.tasks.values(), frameworks)
        inputs = read_inputs(source, input_format, split_sentences, get_default_language(tasks, language))
        companion_data = Companion.load(*companion_paths) if companion_paths else None
        requests = build_requests(inputs, tasks, language, companion_data, self.model.tokenizers)
        journal = None
        if journal_path := get_journal_path(output_path):
            settings = {
                "model": get_model_digest(),
                "--framework": sorted(set(frameworks)),
                "--language": language,
                "--split-sentences": split_sentences,
                "--beam": beam,
                "--alignments": alignments,
                # None if off, because the journals of the first release lack the key.
                "--confidence or calibration": repr(self.model.calibration) if confidence else None,
                "--batch-tokens": batch_tokens,
            }
            journal = PredictionJournal(journal_path, settings)
        chunks = build_chunks(requests, self.model, batch_tokens)
        predict_chunks = partial(distributed.map_jobs, engine.predict_chunk)
        return write_predictions(
            predict_chunks, chunks, output_path, output_format, journal, resume, min_confidence
        )


def _get_raw_text(item: Input) -> str | None:
    return item if isinstance(item, str) else None


def _to_strings(values: PathLike | Sequence[PathLike]) -> list[str]:
    """Convert one string or path, or a sequence of them, to a list of strings."""
    return [os.fspath(value) for value in ([values] if isinstance(values, str | os.PathLike) else values)]
