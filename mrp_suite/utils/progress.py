"""Progress bars on standard error."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn


@contextmanager
def show_progress(
    description: str, total: int | None, enabled: bool = True
) -> Iterator[Callable[[int], None]]:
    """Show a transient progress bar if standard error is a terminal.

    Args:
        description: The bar's label.
        total: The number of steps; None if it is unknown.
        enabled: If false, show nothing.

    Yields:
        A function that advances the bar by a number of steps.
    """
    console = Console(stderr=True)
    # The processes of `torchrun` share one terminal.
    enabled = enabled and os.environ.get("LOCAL_RANK", "0") == "0"
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not (enabled and console.is_terminal),
        redirect_stdout=False,
        refresh_per_second=2,
    ) as progress:
        task_id = progress.add_task(description, total=total)
        yield lambda step_count: progress.advance(task_id, step_count)
