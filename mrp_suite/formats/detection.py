"""Detection of the format of a path, and selection of the input files in a directory."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from mrp_suite import registry
from mrp_suite.errors import DataError, Location, PluginError, UsageError
from mrp_suite.formats.base import Format
from mrp_suite.formats.sniffing import TEXT_FORMAT, TSV_FORMAT, AmbiguousFormatError, sniff_format
from mrp_suite.utils.files import STANDARD_STREAM, PathLike

logger = logging.getLogger(__name__)

# The suffixes of these formats are used for files of any format, so the content decides.
_GENERIC_FORMATS = (TEXT_FORMAT, TSV_FORMAT, None)
_IGNORED_NAME_PATTERN = re.compile(r"\..*|.*~|__MACOSX|Thumbs\.db|desktop\.ini")


def get_format_from_suffix(path: PathLike) -> str:
    """Return the name of the format that the suffix of `path` selects, or `mrp` for `-`.

    Raises:
        UsageError: No format has this suffix.
    """
    if format := "mrp" if str(path) == STANDARD_STREAM else _find_format_by_suffix(Path(path)):
        return format
    format_names = ", ".join(registry.list_names("format"))
    raise UsageError(f"cannot infer the format of {path} from its suffix; the formats are {format_names}")


def find_input_files(path: PathLike, format: str | None) -> tuple[str, Sequence[PathLike]]:
    """Resolve an input path to a format and the files to read.

    Args:
        path: A file, a directory, or `-`.
        format: A format name, or None to detect it.

    Returns:
        The format name, and `[path]` or, for a directory, the files below it that have this format.

    Raises:
        DataError: `path` does not exist, has ambiguous content, or is a directory with no matching file.
        UsageError: `format` is None, and no format or more than one is detected.
    """
    if str(path) == STANDARD_STREAM:
        return format or sniff_format(path, _get_signature_patterns()) or get_format_from_suffix(path), [path]
    if not Path(path).exists():
        raise DataError("No such file or directory", Location(str(path)))
    if not Path(path).is_dir():
        return format or _detect_file_format(Path(path)) or get_format_from_suffix(path), [path]
    return _find_directory_files(path, format)


def detect_stream_format(path: Path) -> str:
    """Detect the format of the copy of an open file at `path`, whose suffix may be unknown or missing."""
    return _detect_file_format(path) or TEXT_FORMAT


def _find_directory_files(directory: PathLike, format: str | None) -> tuple[str, list[Path]]:
    files_by_format: dict[str | None, list[Path]] = defaultdict(list)
    markers = {plugin.directory_marker: name for name, plugin in _iter_formats() if plugin.directory_marker}
    for name, file in _walk_directory(Path(directory), markers):
        files_by_format[name].append(file)
    format = format or _select_directory_format(Path(directory), [name for name in files_by_format if name])
    plugin: type[Format] = registry.load("format", format)
    selected_files = files_by_format.pop(format, [])
    if not selected_files and not plugin.directory_marker:
        # An explicit format also applies to files with a generic or unknown suffix.
        selected_files = sorted(file for name in _GENERIC_FORMATS for file in files_by_format.pop(name, []))
    skipped_files = sorted(file for files in files_by_format.values() for file in files)
    selected_files, skipped_files = (
        [file for file in files if _get_suffix(file) not in plugin.sidecar_suffixes]
        for files in (selected_files, skipped_files)
    )
    if not selected_files:
        raise DataError(f"the directory contains no file in the format {format}", Location(str(directory)))
    if skipped_files:
        message = "%s: skipped %d file(s) not in the format %s, such as %s"
        logger.warning(message, directory, len(skipped_files), format, skipped_files[0])
    return format, selected_files


def _iter_formats() -> Iterator[tuple[str, type[Format]]]:
    for name in registry.list_names("format"):
        try:
            yield name, registry.load("format", name)
        except PluginError:
            continue  # a plugin that fails to load must not disable the others


def _get_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _find_format_by_suffix(path: Path) -> str | None:
    suffix = _get_suffix(path)
    if suffix[1:] in registry.list_names("format"):
        return suffix[1:]
    return next((name for name, plugin in _iter_formats() if suffix in plugin.suffixes), None)


def _get_signature_patterns() -> dict[str, str]:
    return {name: plugin.signature_pattern for name, plugin in _iter_formats() if plugin.signature_pattern}


def _detect_file_format(path: Path) -> str | None:
    """Detect the format from the suffix or, if that is generic or unknown, from the content."""
    suffix_format = _find_format_by_suffix(path)
    if suffix_format not in _GENERIC_FORMATS or not path.is_file():  # a pipe can be read only once
        return suffix_format
    try:
        content_format = sniff_format(path, _get_signature_patterns())
    except AmbiguousFormatError:
        if suffix_format != TSV_FORMAT:
            raise
        return suffix_format
    # Any content is valid plain text, so only the suffix can select that format.
    return suffix_format if content_format in (TEXT_FORMAT, None) else content_format


def _walk_directory(directory: Path, markers: dict[str, str]) -> Iterator[tuple[str | None, Path]]:
    """Yield the format and path of each input; a directory that has a marker file is a single input."""
    for marker, format in markers.items():
        if (directory / marker).is_file():
            yield format, directory
            return
    for entry in sorted(directory.iterdir()):
        if _IGNORED_NAME_PATTERN.fullmatch(entry.name):
            continue
        if entry.is_dir():
            yield from _walk_directory(entry, markers)
        else:
            try:
                yield _detect_file_format(entry), entry
            except AmbiguousFormatError:
                yield None, entry


def _select_directory_format(directory: Path, formats: list[str]) -> str:
    formats = [name for name in formats if not registry.load("format", name).is_low_priority] or formats
    if not formats:
        raise DataError("the directory contains no file in a supported format", Location(str(directory)))
    if len(formats) > 1:
        raise UsageError(
            f"{directory} contains files in several formats ({', '.join(formats)}); select one with --from"
        )
    return formats[0]
