"""The loaded models: the selection of their tasks, and inference on the jobs of several requests at once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from mrp_suite.errors import DataError, UsageError
from mrp_suite.graph import Graph
from mrp_suite.graph.model import mark_failed
from mrp_suite.inference.engine import InferenceEngine
from mrp_suite.inference.inputs import Input, validate_input
from mrp_suite.inference.predictor import Predictor
from mrp_suite.inference.requests import Request, build_chunks, build_requests
from mrp_suite.inference.task_selection import filter_tasks, select_input_tasks
from mrp_suite.neural.model import Model, Task
from mrp_suite.server.input_warnings import capture_warnings
from mrp_suite.server.inputs import get_input_text, replace_surrogates
from mrp_suite.text.documents import DocumentSentence
from mrp_suite.text.sentences import MAX_CHARACTERS


class DecodingOptions(NamedTuple):
    """The arguments of `InferenceEngine`. Jobs can share a batch only if these are equal."""

    beam: int | None
    batch_tokens: int
    alignments: bool
    confidence: bool


class Job(NamedTuple):
    """Some of the sentences of one request.

    Attributes:
        inputs: The sentences by their position in the request, from 1.
        tasks: The result of `ModelSet.select_tasks`.
        language: The request's language.
        options: The request's decoding options.
        warnings: Receives the warnings about `inputs`.
    """

    inputs: dict[int, Input]
    tasks: list[Task]
    language: str | None
    options: DecodingOptions
    warnings: list[str]


#: The graphs of each sentence of a job, by its position.
type JobResult = dict[int, list[Graph]]


class ModelSet:
    """Several models that act as one, which has all their tasks.

    Raises:
        UsageError: If earlier models cover all frameworks and languages of a model, which would never run.
    """

    def __init__(self, predictors: Sequence[Predictor]) -> None:
        self._models = [predictor.model for predictor in predictors]
        self._tasks = [task for model in self._models for task in model.tasks.values()]
        languages = {None, *(language for task in self._tasks for language in task.languages)}
        reachable_tasks = [task for language in languages for task in self.select_tasks([], language)]
        for predictor in predictors:
            if not _filter_model_tasks(reachable_tasks, predictor.model):
                raise UsageError(
                    f"the model {predictor.model_path} would never be used: an earlier model has the same "
                    "frameworks and languages; serve it on another port"
                )

    def list_frameworks(self) -> dict[str, list[str]]:
        """Return the training languages of each framework."""
        frameworks: dict[str, list[str]] = {}
        for task in self._tasks:
            languages = frameworks.setdefault(task.framework.name, [])
            languages += [language for language in task.languages if language not in languages]
        return frameworks

    def select_tasks(self, frameworks: Sequence[str], language: str | None) -> list[Task]:
        """Return for each of `frameworks`, or for all, its first task for `language`, else its first task.

        Raises:
            UsageError: If no model has one of `frameworks`.
        """
        return select_input_tasks(Graph(""), filter_tasks(self._tasks, frameworks), language, Counter())

    def parse_jobs(self, jobs: Sequence[Job]) -> list[JobResult]:
        """Parse the sentences of `jobs`, which have equal `options`, in shared batches."""
        results: list[JobResult] = [{position: [] for position in job.inputs} for job in jobs]
        for model in self._models:
            tasks = [_filter_model_tasks(job.tasks, model) for job in jobs]
            requests = [
                request
                for job, job_tasks in zip(jobs, tasks, strict=True)
                if job_tasks
                for request in _build_job_requests(job, job_tasks, model)
            ]
            graphs = _predict_graphs(requests, model, jobs[0].options)
            for result, job_tasks in zip(results, tasks, strict=True):
                for sentence_graphs in result.values():
                    sentence_graphs += islice(graphs, len(job_tasks))
        for job, result in zip(jobs, results, strict=True):
            _mark_invalid_inputs(job, result)
        return results


def _filter_model_tasks(tasks: Sequence[Task], model: Model) -> list[Task]:
    return [task for task in tasks if model.tasks.get(task.name) is task]


def _find_input_error(item: Input, position: int) -> str | None:
    try:
        validate_input(item, position)
    except DataError as error:
        return str(error)
    return None


def _prepare_input(item: Input, position: int) -> Input:
    """Replace an invalid input with an empty sentence, for which the engine returns empty graphs."""
    if _find_input_error(item, position):
        return replace(item, input="") if isinstance(item, DocumentSentence) else ""
    # As a string it fails the length limit before lemmatization, whose cache would retain its tokens.
    if isinstance(item, list) and sum(map(len, item)) > MAX_CHARACTERS:
        return get_input_text(item)
    return item


def _mark_invalid_inputs(job: Job, result: JobResult) -> None:
    for position, item in job.inputs.items():
        if reason := _find_input_error(item, position):
            for graph in result[position]:
                graph.input = replace_surrogates(get_input_text(item))
                mark_failed(graph, reason)


def _build_job_requests(job: Job, tasks: Sequence[Task], model: Model) -> list[Request]:
    inputs = [_prepare_input(item, position) for position, item in job.inputs.items()]
    with capture_warnings(job.warnings):
        requests = list(build_requests(inputs, tasks, job.language, None, model.tokenizers))
    return [
        request._replace(sentence=request.sentence._replace(id=str(position)), has_auto_id=False)
        for position, request in zip(job.inputs, requests, strict=True)
    ]


def _predict_graphs(requests: Sequence[Request], model: Model, options: DecodingOptions) -> Iterator[Graph]:
    engine = InferenceEngine(model, **options._asdict())
    for chunk in build_chunks(requests, model, options.batch_tokens):
        yield from engine.predict_chunk(chunk).graphs
