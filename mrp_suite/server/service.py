"""Admission of requests under the limits, and their division into jobs for the batch queue."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from itertools import islice

from fastapi import HTTPException

from mrp_suite.errors import UsageError
from mrp_suite.graph import Graph
from mrp_suite.inference.inputs import Input
from mrp_suite.inference.predictor import Predictor
from mrp_suite.inference.task_selection import get_default_language
from mrp_suite.runtime.batching import batch_by_token_count
from mrp_suite.server.batching import BatchQueue
from mrp_suite.server.input_warnings import capture_warnings
from mrp_suite.server.inputs import get_input_text, replace_surrogates, split_request_texts
from mrp_suite.server.limits import Limits
from mrp_suite.server.models import DecodingOptions, Job, ModelSet
from mrp_suite.server.schemas import ParseRequest
from mrp_suite.text.input_checks import check_for_prose

# A request has one job in the queue at a time, so a large request delays the others by one job per batch.
_MAX_JOB_CHARACTERS = 10_000
_JOBS_PER_BATCH = 4
_RETRY_AFTER_SECONDS = 1


class ParsingService:
    """Parses the requests of concurrent clients. Its methods run on the event loop.

    Attributes:
        models: The loaded models.
        queue: Its `run_worker` must be active while requests are parsed.
        queued_count: The number of sentences in unfinished requests.
    """

    def __init__(self, predictors: Sequence[Predictor], limits: Limits) -> None:
        self.models = ModelSet(predictors)
        self.queue = BatchQueue(self.models.parse_jobs, _JOBS_PER_BATCH * _MAX_JOB_CHARACTERS)
        self.queued_count = 0
        self._limits = limits

    async def parse_request[T](
        self,
        request: ParseRequest,
        build_response: Callable[[list[Graph], list[str]], Awaitable[T]],
        is_disconnected: Callable[[], Awaitable[bool]],
    ) -> T:
        """Parse the sentences of `request`.

        Args:
            request: The sentences and options.
            build_response: Called with the graphs, in order, and the warnings about the input. Until it
                returns, the sentences count as queued.
            is_disconnected: Called between jobs; if it returns true, the remaining jobs are dropped.

        Raises:
            UsageError: If an option is invalid or exceeds its limit.
            HTTPException: 413 if there are too many sentences, or 503 if the queue is full.
        """
        options = self._build_options(request)
        tasks = self.models.select_tasks(request.frameworks, request.language)
        warnings: list[str] = []
        inputs = await self._read_inputs(request, get_default_language(tasks, request.language), warnings)
        with self._reserve_queue(len(inputs)):
            graphs_by_position: dict[int, list[Graph]] = {}
            lengths = [len(get_input_text(item)) + 1 for item in inputs]
            for indices in batch_by_token_count(lengths, _MAX_JOB_CHARACTERS):
                if graphs_by_position and await is_disconnected():
                    raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "the client closed the connection")
                job_inputs = {index + 1: inputs[index] for index in indices}
                job = Job(job_inputs, tasks, request.language, options, warnings)
                job_size = sum(lengths[index] for index in indices)
                graphs_by_position |= await self.queue.submit_job(options, job, job_size)
            graphs = [graph for _, graphs in sorted(graphs_by_position.items()) for graph in graphs]
            return await build_response(graphs, list(dict.fromkeys(warnings)))

    def _build_options(self, request: ParseRequest) -> DecodingOptions:
        for name, value, limit in (
            ("beam", request.beam, self._limits.max_beam),
            ("batch_tokens", request.batch_tokens, self._limits.batch_tokens),
        ):
            if value and value > limit:
                raise UsageError(f"{name} must be at most {limit} on this server")
        return DecodingOptions(
            request.beam,
            request.batch_tokens or self._limits.batch_tokens,
            request.alignments,
            request.confidence or request.min_confidence > 0,
        )

    async def _read_inputs(
        self, request: ParseRequest, language: str | None, warnings: list[str]
    ) -> Sequence[Input]:
        self._check_sentence_count(len(request.sentences))
        with self._reserve_queue(len(request.sentences)):
            if request.split_sentences:
                return await asyncio.to_thread(self._split_texts, request.sentences, language)
        with capture_warnings(warnings):
            return list(check_for_prose(request.sentences, _get_raw_text, language, "split_sentences"))

    def _split_texts(self, texts: Sequence[Input], language: str | None) -> list[Input]:
        sentences = list(islice(split_request_texts(texts, language), self._limits.max_sentences + 1))
        self._check_sentence_count(len(sentences))
        return sentences

    def _check_sentence_count(self, count: int) -> None:
        if count > self._limits.max_sentences:
            message = f"the request has more than {self._limits.max_sentences} sentences; split it"
            raise HTTPException(HTTPStatus.CONTENT_TOO_LARGE, message)

    @contextmanager
    def _reserve_queue(self, count: int) -> Iterator[None]:
        if self.queued_count + count > self._limits.max_queue:
            message = f"the queue is full ({self.queued_count} of {self._limits.max_queue} sentences)"
            headers = {"Retry-After": str(_RETRY_AFTER_SECONDS)}
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, message, headers)
        self.queued_count += count
        try:
            yield
        finally:
            self.queued_count -= count


def _get_raw_text(item: Input) -> str | None:
    return replace_surrogates(item) if isinstance(item, str) else None
