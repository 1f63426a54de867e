"""Selection of a model's tasks by framework and language."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mrp_suite.errors import UsageError, format_suggestion
from mrp_suite.graph import Graph
from mrp_suite.neural.model import Task
from mrp_suite.utils.languages import is_same_language, normalize_language_code


def filter_tasks(tasks: Iterable[Task], frameworks: Sequence[str]) -> list[Task]:
    """Return the tasks of `frameworks`, or all tasks if `frameworks` is empty.

    Raises:
        UsageError: If one of `frameworks` has no task.
    """
    tasks = list(tasks)
    available = {task.framework.name for task in tasks}
    for name in frameworks:
        if name not in available:
            raise UsageError(f"the model was not trained for {name!r}; {format_suggestion(name, available)}")
    return [task for task in tasks if not frameworks or task.framework.name in frameworks]


def get_default_language(tasks: Sequence[Task], language: str | None) -> str | None:
    """Return the language of inputs that specify none: `language`, or else the first task's first one."""
    return normalize_language_code(language or next(iter(tasks[0].languages), None))


def supports_language(task: Task, language: str | None) -> bool:
    """Return whether `task` was trained for `language`. A task without languages supports all."""
    return not task.languages or any(is_same_language(language, code) for code in task.languages)


def select_input_tasks(
    input_graph: Graph, tasks: Sequence[Task], default_language: str | None, skipped_counts: Counter[str]
) -> list[Task]:
    """Select one task for each target framework of an input.

    Args:
        input_graph: Supplies `targets` and `language`. Its language excludes the tasks that lack it.
        tasks: The candidates.
        default_language: Used if the input has no language; it only ranks the candidates.
        skipped_counts: Incremented for each requested target that has no task.
    """
    language = input_graph.language or default_language
    selected_tasks, skipped_targets = [], []
    for target in dict.fromkeys(input_graph.targets or [task.framework.name for task in tasks]):
        framework_tasks = [task for task in tasks if task.framework.name == target]
        language_tasks = [task for task in framework_tasks if supports_language(task, language)]
        if candidates := language_tasks if input_graph.language else language_tasks or framework_tasks:
            selected_tasks.append(candidates[0])
        else:
            skipped_targets.append(f"{target} in {language}" if language else target)
    if input_graph.targets or not selected_tasks:
        skipped_counts.update(skipped_targets)
    return selected_tasks
