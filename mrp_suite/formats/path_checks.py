"""Checks that an output path replaces no input. Each raises `UsageError`, and skips None inputs."""

from pathlib import Path

from mrp_suite.errors import UsageError
from mrp_suite.formats.io import check_output_path
from mrp_suite.utils.files import STANDARD_STREAM


def check_not_overwriting(output_path: str, *input_paths: str | None) -> None:
    """Check that `output_path` is not the same file as any of `input_paths`."""
    output_file = Path(output_path)
    for path in input_paths:
        if path and output_file.is_file() and Path(path).exists() and output_file.samefile(path):
            raise UsageError(f"the output {output_path} is also an input; write to another file")


def check_not_overwriting_model(output_path: str, model_path: str | None) -> None:
    """Check that `output_path` is neither a third-party model's file nor any file in its directory."""
    model_files = Path(model_path).rglob("*") if model_path else ()
    check_not_overwriting(output_path, model_path, *map(str, model_files))


def check_single_stdin(*input_paths: str | None) -> None:
    """Check that at most one of `input_paths` is standard input."""
    if input_paths.count(STANDARD_STREAM) > 1:
        raise UsageError("only one of the files can be standard input")


def check_data_paths(output_path: str, *data_paths: str | None) -> None:
    """Check that at most one of `data_paths` is `-`, and that `output_path` neither is nor is inside one."""
    check_single_stdin(*data_paths)
    check_not_overwriting(output_path, *data_paths)
    for path in filter(None, data_paths):
        check_output_path(output_path, path)
