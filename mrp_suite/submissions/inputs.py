"""The input file of the shared task: sentences with their target frameworks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mrp_suite.errors import DataError, Location
from mrp_suite.formats import ReadOptions, read_with_locations
from mrp_suite.utils.files import PathLike, get_display_name
from mrp_suite.utils.languages import get_mrp_language_code


@dataclass
class TaskInput:
    """An input sentence, and the frameworks (`targets`) into which it must be parsed."""

    id: str
    #: The code exactly as in the input file, because scorers pair graphs by this string.
    language: str
    text: str
    time: str | None
    location: Location
    targets: list[str] = field(default_factory=list)


def read_task_inputs(path: PathLike, language: str | None, frameworks: Sequence[str]) -> list[TaskInput]:
    """Read the input sentences in file order, merging records that have the same id and language.

    Args:
        path: An input file, or a gold file, in which the framework of each graph is a target.
        language: The default language.
        frameworks: The default targets.

    Raises:
        DataError: The file is empty; a record has no text, targets or language; or merged texts differ.
    """
    task_inputs: dict[tuple[str, str], TaskInput] = {}
    for graph, location in read_with_locations(path, options=ReadOptions(language=language)):
        targets = graph.targets or ([graph.framework] if graph.framework else frameworks)
        if graph.input is None:
            raise DataError(f"input {graph.id} has no text", location)
        if not targets:
            raise DataError(f"input {graph.id} has no targets; set them with --framework", location)
        if not graph.language:
            raise DataError(f"input {graph.id} has no language; set it with --language", location)
        task_input = task_inputs.setdefault(
            (graph.id, get_mrp_language_code(graph.language)),
            TaskInput(graph.id, graph.language, graph.input, graph.time, location),
        )
        if task_input.text != graph.input:
            raise DataError(f"input {graph.id} has a different text at {task_input.location}", location)
        task_input.targets = list(dict.fromkeys([*task_input.targets, *targets]))
    if not task_inputs:
        raise DataError("there is no sentence in the file", Location(get_display_name(path)))
    return list(task_inputs.values())
