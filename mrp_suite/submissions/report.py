"""The coverage table and the README of a submission."""

from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from mrp_suite.formats.submission import GRAPHS_FILENAME
from mrp_suite.storage.cards import describe_encoder, get_plugin_name
from mrp_suite.submissions.merge import OutputMerger
from mrp_suite.utils.tables import format_text_table
lazy from mrp_suite.neural.model import Model

type Row = Sequence[object]

MODEL_COLUMNS = ("model", "framework", "languages", "parser", "beam", "encoder")


def build_coverage_table(merger: OutputMerger) -> list[Row]:
    """Return a header row, a row of graph counts for each framework and language, and a row of totals."""
    required_counts = Counter((key.framework, key.language) for key in merger.required_keys)
    actual_counts = Counter((key.framework, key.language) for key in merger.get_outputs())
    rows = [(*group, count, actual_counts[group]) for group, count in sorted(required_counts.items())]
    rows.append(("all", "", required_counts.total(), actual_counts.total()))
    return [
        ("framework", "language", "inputs", "graphs", "gaps"),
        *((*group, required, actual, required - actual) for *group, required, actual in rows),
    ]


def build_model_rows(path: str, model: Model) -> list[Row]:
    """Return a row of `MODEL_COLUMNS` for each task of the `model` that was loaded from `path`."""
    model_path = Path(path).resolve()
    # Every run's archive has the same file name, so its directory identifies it.
    name = model_path.name if model_path.is_dir() else f"{model_path.parent.name}/{model_path.name}"
    return [
        (
            name,
            get_plugin_name(task.framework),
            " ".join(task.languages),
            get_plugin_name(task.parser),
            task.beam,
            describe_encoder(model.settings.encoder),
        )
        for task in model.settings.tasks.values()
    ]


def format_readme(merger: OutputMerger, model_rows: Iterable[Row]) -> str:
    """Format the README as Markdown that has no date or absolute path, and is independent of file order."""
    output_counts = Counter(
        (Path(output.file_name).name, key.framework, key.language, output.graph.provenance or "")
        for key, output in merger.get_outputs().items()
    )
    output_rows = [(*origin, count) for origin, count in sorted(output_counts.items())]
    unique_model_rows = sorted(set(map(tuple, model_rows)), key=str)
    sections = [
        "# MRP submission",
        f"The graphs are in `{GRAPHS_FILENAME}`. MRP Suite {version('mrp-suite')} checked and packed them.",
        "## Coverage",
        format_text_table(*build_coverage_table(merger)),
        "## Models",
        format_text_table(MODEL_COLUMNS, *unique_model_rows) if unique_model_rows else "None was specified.",
        "## Outputs",
        format_text_table(("file", "framework", "language", "provenance", "graphs"), *output_rows),
    ]
    return "\n\n".join(sections) + "\n"
