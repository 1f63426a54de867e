"""Validation of system graphs against the task's input, and merging in input order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from mrp_suite.errors import DataError, Location
from mrp_suite.formats import DroppedCounts, ReadOptions, read_with_locations
from mrp_suite.formats.base import AUTO_ID_KEY, attach_location, has_auto_id
from mrp_suite.formats.mrp import is_valid_mtool_time
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.framework import find_framework
from mrp_suite.graph.repair import REPAIRED_KEY
from mrp_suite.graph.structure import find_structure_errors
from mrp_suite.graph.validation import validate_graph
from mrp_suite.submissions.inputs import TaskInput
from mrp_suite.utils.files import PathLike, get_display_name
from mrp_suite.utils.languages import get_mrp_language_code

#: The `time` of graphs that have none. The current date would make the archive irreproducible.
DEFAULT_TIME = "1980-01-01"


class GraphKey(NamedTuple):
    """Identifies one graph that the input requires."""

    framework: str
    language: str
    id: str


class SystemOutput(NamedTuple):
    """A system graph, with the file that it was read from and its location in that file."""

    graph: Graph
    file_name: str
    location: Location


class OutputMerger:
    """Collects system graphs from several files, and validates them against `task_inputs`.

    Attributes:
        required_keys: One key for each input and target, in input order.
        errors: The errors of all files added so far. A submission must have none.
        warnings: Messages that do not invalidate the submission.
        dropped_counts: The counts of the items that were removed from the graphs.
    """

    def __init__(self, task_inputs: Sequence[TaskInput]) -> None:
        self.required_keys = [
            GraphKey(target, task_input.language, task_input.id)
            for task_input in task_inputs
            for target in task_input.targets
        ]
        self.errors: list[DataError] = []
        self.warnings: list[str] = []
        self.dropped_counts: DroppedCounts = Counter()
        self._outputs: dict[GraphKey, SystemOutput] = {}
        self._get_framework = cache(find_framework)
        self._inputs_by_id: dict[str, list[TaskInput]] = defaultdict(list)
        for task_input in task_inputs:
            self._inputs_by_id[task_input.id].append(task_input)

    def add_output(self, path: PathLike) -> None:
        """Add the graphs of a system output in any format, recording invalid graphs in `errors`."""
        file_name, location = get_display_name(path), None
        options = ReadOptions(losses=self.dropped_counts, on_unreadable=self.errors.append)
        for graph, location in read_with_locations(path, options=options):
            try:
                with attach_location(location, graph.id):
                    self._add_graph(graph, file_name, location)
            except DataError as error:
                self.errors.append(error)
        if location is None:
            self.warnings.append(f"{file_name}: there is no graph in the file")

    def get_outputs(self) -> dict[GraphKey, SystemOutput]:
        """Return the outputs whose graphs have nodes, in input order."""
        return {
            key: output
            for key in self.required_keys
            if (output := self._outputs.get(key)) and output.graph.nodes
        }

    def get_graphs(self) -> list[Graph]:
        """Return the graphs to submit, in input order."""
        return [output.graph for output in self.get_outputs().values()]

    def get_missing_keys(self) -> list[GraphKey]:
        """Return the keys whose graph is missing or empty, in input order."""
        outputs = self.get_outputs()
        return [key for key in self.required_keys if key not in outputs]

    def _add_graph(self, graph: Graph, file_name: str, location: Location) -> None:
        task_input = self._find_task_input(graph)
        if not graph.framework:
            raise DataError("the field framework is missing")
        if graph.framework not in task_input.targets:
            raise DataError(f"the input's targets are {', '.join(task_input.targets)}, not {graph.framework}")
        _check_text(graph, task_input)
        key = GraphKey(graph.framework, task_input.language, task_input.id)
        if previous_output := self._outputs.get(key):
            raise DataError(f"duplicate of the {key.framework} graph at {previous_output.location}")
        graph = self._normalize_graph(graph, task_input)
        self._outputs[key] = SystemOutput(graph, file_name, location)
        if not graph.nodes:
            self.dropped_counts["empty graphs"] += 1
            return
        for message, is_warning in validate_graph(graph, self._get_framework(graph.framework)):
            if is_warning:
                self.warnings.append(f"{location}: graph {graph.id}: {message}")
            else:
                self.errors.append(DataError(f"graph {graph.id}: {message}", location))

    def _find_task_input(self, graph: Graph) -> TaskInput:
        if not (inputs_with_id := self._inputs_by_id.get(graph.id)):
            hint = "; the file has no ids, so this id is the graph's position" if has_auto_id(graph) else ""
            raise DataError(f"the input has no such id{hint}")
        language = graph.language and get_mrp_language_code(graph.language)
        matches = [
            task_input
            for task_input in inputs_with_id
            if not language or get_mrp_language_code(task_input.language) == language
        ]
        if len(matches) != 1:
            expected = " and ".join(task_input.language for task_input in inputs_with_id)
            raise DataError(f"its language is {graph.language or 'missing'}, but the input's is {expected}")
        return matches[0]

    def _normalize_graph(self, graph: Graph, task_input: TaskInput) -> Graph:
        """Set the header fields from `task_input`, and remove all that the shared task does not define."""
        time = next(filter(is_valid_mtool_time, (graph.time, task_input.time)), DEFAULT_TIME)
        self.dropped_counts["times that mtool cannot read"] += bool(graph.time and graph.time != time)
        graph = replace(graph, version=1.1, time=time, language=task_input.language, input=task_input.text)
        graph.targets = []
        framework = self._get_framework(graph.framework)
        if not any(find_structure_errors(graph)):
            graph = framework.apply_mrp_conventions(graph, self.dropped_counts)
        # A scorer would count alignments as surplus anchors.
        graph = framework.remove_alignments(graph, self.dropped_counts)
        elements: list[Graph | Node | Edge] = [graph, *graph.nodes, *graph.edges]
        for element in elements:
            dropped_keys = (key for key in element.extra or () if key not in (AUTO_ID_KEY, REPAIRED_KEY))
            self.dropped_counts.update(f"values of the field {key}" for key in dropped_keys)
            element.extra = None
        return graph


def _check_text(graph: Graph, task_input: TaskInput) -> None:
    if graph.input is None:
        if has_auto_id(graph):
            raise DataError("it has neither an id nor a text to match with an input")
    elif graph.input != task_input.text:
        texts = [graph.input, task_input.text]
        offset = next(index for index, pair in enumerate(zip_longest(*texts)) if pair[0] != pair[1])
        actual, expected = (text[max(offset - 10, 0) : offset + 20] for text in texts)
        raise DataError(
            f"its text differs from the input's at character {offset}: {actual!r}, not {expected!r}"
        )
