"""Reading and writing graphs in any registered format."""

import dataclasses
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from mrp_suite import registry
from mrp_suite.errors import DataError, Location, UsageError
from mrp_suite.formats.base import AUTO_ID_KEY, DroppedCounts, Format, ReadOptions, has_auto_id
from mrp_suite.formats.detection import detect_stream_format, find_input_files, get_format_from_suffix
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.structure import find_structure_errors
from mrp_suite.utils.files import (
    STANDARD_STREAM,
    PathLike,
    get_display_name,
    write_directory_atomically,
    write_text,
)
lazy from mrp_suite.formats.streams import Stream, get_stream_name, spool_to_file, wrap_for_text
lazy from mrp_suite.graph.framework import find_framework


def read(
    path: PathLike | Stream, format: str | None = None, options: ReadOptions | None = None
) -> Iterator[Graph]:
    """Stream graphs, and check the structure of each.

    Args:
        path: A file, a directory of files, `-` for standard input, or an open text or binary file, which
            is read to its end when iteration starts, and stays open.
        format: A format name, or None to detect it.
        options: The reader's options. `options.losses` receives the counts of dropped items.

    Raises:
        DataError: A graph is malformed, and `options.on_unreadable` is None.
    """
    if isinstance(path, str | os.PathLike):
        located_graphs = read_with_locations(path, format, options)
    else:
        located_graphs = _read_stream(path, format, options or ReadOptions())
    for graph, location in located_graphs:
        if reason := next(find_structure_errors(graph), None):
            (options or ReadOptions()).reject_graph(DataError(f"graph {graph.id}: {reason}", location))
        else:
            yield graph


def loads(text: str | bytes, format: str | None = None, options: ReadOptions | None = None) -> list[Graph]:
    """Return the graphs in `text`; `format` and `options` are those of `read`."""
    if not isinstance(text, str | bytes):
        raise UsageError(f"text must be a string or bytes, got {text!r:.60}; `read` takes paths and files")
    return list(read(io.StringIO(text) if isinstance(text, str) else io.BytesIO(text), format, options))


def _read_stream(
    stream: Stream, format: str | None, options: ReadOptions
) -> Iterator[tuple[Graph, Location]]:
    """Read `stream` through a temporary file, because a plugin may open its path in any way, or twice."""
    with spool_to_file(stream) as path:

        def rename_file(location: Location) -> Location:
            return location._replace(file=location.file.replace(str(path), get_stream_name(stream)))

        def rename_error(error: DataError) -> DataError:
            return DataError(error.cause, error.location and rename_file(error.location))

        file_options = dataclasses.replace(
            options,
            on_unreadable=options.on_unreadable and (lambda error: options.reject_graph(rename_error(error))),
            on_recovered=lambda error: options.on_recovered(rename_error(error)),
        )
        try:
            for graph, location in read_with_locations(
                path, format or detect_stream_format(path), file_options
            ):
                yield graph, rename_file(location)
        except DataError as error:
            raise rename_error(error) from error.__cause__


def read_with_locations(
    path: PathLike, format: str | None = None, options: ReadOptions | None = None
) -> Iterator[tuple[Graph, Location]]:
    """Stream graphs as `read` does, but with their locations and without checking their structure."""
    options = options or ReadOptions()
    format, files = find_input_files(path, format)
    reader = _create_format(format)
    position = 0
    # The lambda defers the lazy import until a framework is needed.
    get_framework = cache(lambda name: find_framework(name))
    for file in files:
        for graph, location in reader.read(file, options):
            position += 1
            if len(files) > 1 and has_auto_id(graph):
                graph.id = str(position)
            elif len(files) > 1 and reader.has_local_ids:
                graph.id = f"{Path(file).relative_to(path).as_posix()}:{graph.id}"
            graph.language = graph.language or options.language
            graph.framework = graph.framework or options.framework
            if graph.input is None:
                graph.input = options.texts.get(graph.id)
            if not options.keep_all and not any(find_structure_errors(graph)):
                framework = get_framework(graph.framework)
                graph = framework.apply_mrp_conventions(graph, options.losses)
                if not options.alignments:
                    graph = framework.remove_alignments(graph, options.losses)
            yield graph, location


def read_texts(path: PathLike, format: str | None = None) -> dict[str, str]:
    """Read sentences by id from `ID<tab>TEXT` lines, from plain text (by line number), or from any graphs.

    Raises:
        DataError: The file has no sentence, or two different sentences with the same id.
    """
    texts: dict[str, str] = {}
    for graph, location in read_with_locations(path, format):
        if graph.input is not None and texts.setdefault(graph.id.strip(), graph.input) != graph.input:
            raise DataError(f"the id {graph.id} has two different sentences", location)
    if not texts:
        raise DataError("there is no sentence in the file", Location(get_display_name(path)))
    return texts


def write(
    graphs: Graph | Iterable[Graph], path: PathLike | Stream, format: str | None = None
) -> DroppedCounts:
    """Write graphs; a path is replaced atomically.

    Args:
        graphs: The graphs to write, which are not modified.
        path: A file, `-` for standard output, or a new or empty directory (a trailing slash creates one).
            A directory gets one file per graph, named after its id. An open text or binary file stays open.
        format: A format name, or None to select it by the suffix of `path`. The default for standard output
            and for an open file whose name has no suffix is `mrp`.

    Returns:
        The counts of the items that the format cannot represent.

    Raises:
        UsageError: The format is unknown or read-only, or the directory is not empty.
        DataError: The format cannot represent a graph at all, or two graphs in a directory share an id.
    """
    dropped_counts: DroppedCounts = Counter()
    graphs = [graphs] if isinstance(graphs, Graph) else graphs
    if isinstance(path, str | os.PathLike):
        writer = get_writer(path, format)
        if _is_directory_path(path):
            _write_directory(graphs, path, writer, dropped_counts)
            return +dropped_counts
        output = write_text(path)
    else:
        name = get_stream_name(path)
        writer = _create_format(format or (get_format_from_suffix(name) if Path(name).suffix else "mrp"))
        output = wrap_for_text(path)
    graphs = _count_unsupported_fields(_preserve_auto_ids(graphs, writer), writer, dropped_counts)
    with output as stream:
        writer.write(graphs, stream, dropped_counts)
    return +dropped_counts


def dumps(
    graphs: Graph | Iterable[Graph], format: str = "mrp", dropped_counts: DroppedCounts | None = None
) -> str:
    """Return the text that `write` would write, and add the counts that it returns to `dropped_counts`."""
    # As for a file, the writer gets a stream that has an `encoding` and a binary `buffer`.
    stream = io.TextIOWrapper(buffer := io.BytesIO(), encoding="utf-8", newline="\n")
    counts = write(graphs, stream, format)
    if dropped_counts is not None:
        dropped_counts.update(counts)
    stream.flush()
    return buffer.getvalue().decode()


def get_writer(path: PathLike, format: str | None) -> Format:
    """Return the format plugin that `write` uses for `path` and `format`."""
    if not format and _is_directory_path(path):
        raise UsageError(f"{path} is a directory, so the output format must be specified (--to)")
    return _create_format(format or get_format_from_suffix(path))


def check_output_path(output_path: PathLike, input_path: PathLike) -> None:
    """Raise `UsageError` if `input_path` is a directory that contains `output_path`."""
    if STANDARD_STREAM in (str(output_path), str(input_path)) or not Path(input_path).is_dir():
        return
    if Path(output_path).resolve().is_relative_to(Path(input_path).resolve()):
        raise UsageError(f"the output {output_path} lies in the input directory {input_path}")


def _create_format(name: str) -> Format:
    plugin: Format = registry.load("format", name)()
    return plugin


def _write_directory(
    graphs: Iterable[Graph], directory: PathLike, writer: Format, dropped_counts: DroppedCounts
) -> None:
    if Path(directory).is_dir() and any(Path(directory).iterdir()):
        raise UsageError(f"the output directory {directory} is not empty")
    file_names: set[str] = set()
    with write_directory_atomically(directory) as temporary_directory:
        for graph in _count_unsupported_fields(graphs, writer, dropped_counts):
            # A leading dot would hide the file from a later read.
            file_name = re.sub(r"^\.", "%2E", quote(graph.id, safe="")) + "".join(writer.suffixes[:1])
            if file_name in file_names:
                raise DataError(f"two graphs have the id {graph.id}, so their file names collide")
            file_names.add(file_name)
            with write_text(temporary_directory / file_name) as stream:
                writer.write(_preserve_auto_ids([graph], writer), stream, dropped_counts)


def _preserve_auto_ids(graphs: Iterable[Graph], writer: Format) -> Iterator[Graph]:
    """Make a generated id explicit if it differs from the output position, as after a skipped graph."""
    for position, graph in enumerate(graphs, 1):
        if writer.extra_keys is not None and has_auto_id(graph) and graph.id != str(position):
            extra = {key: value for key, value in (graph.extra or {}).items() if key != AUTO_ID_KEY}
            yield replace(graph, extra=extra or None)
        else:
            yield graph


def _count_unsupported_fields(
    graphs: Iterable[Graph], writer: Format, dropped_counts: DroppedCounts
) -> Iterator[Graph]:
    """Yield `graphs` unchanged, and count their fields and `extra` items that `writer` drops."""
    for graph in graphs:
        dropped_fields = [name for name in writer.unsupported_fields if getattr(graph, name)]
        if writer.extra_keys is not None:
            elements: list[Node | Edge] = [*graph.nodes, *graph.edges]
            graph_items = (graph.extra or {}).items()
            keys = [key for key, value in graph_items if not writer.stores_graph_field(key, value)]
            keys += (key for element in elements for key in element.extra or ())
            dropped_fields += (key for key in keys if key not in (AUTO_ID_KEY, *writer.extra_keys))
        dropped_counts.update(f"values of the field {name}" for name in dropped_fields)
        yield graph


def _is_directory_path(path: PathLike) -> bool:
    return str(path).endswith(("/", os.sep)) or Path(path).is_dir()
