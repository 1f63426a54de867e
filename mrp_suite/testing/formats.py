"""Contract checks for a format's reader and writer."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from mrp_suite import registry
from mrp_suite.errors import DataError
from mrp_suite.formats import Format, ReadOptions, read, read_with_locations, write
from mrp_suite.graph import Graph
from mrp_suite.scoring import evaluate
from mrp_suite.testing.assertions import copy_graphs, require, require_valid_structure
from mrp_suite.utils.files import PathLike, open_bytes


def check_reader(name: str, path: PathLike) -> None:
    """Check that a reader yields well-formed graphs with locations, and only `DataError` on corrupt input.

    Args:
        name: The format's registered name.
        path: A valid sample file or directory. Corrupt variants are derived only from a file.
    """
    records = list(read_with_locations(path, name))
    require(records, "the sample must contain at least one graph")
    for graph, location in records:
        require(graph.id, f"the graph at {location} must have an id")
        require(Path(path).name in location.file, "its location must name its file", graph)
        require_valid_structure(graph)
    require(list(read_with_locations(path, name)) == records, "`read` must be deterministic")
    if Path(path).is_dir():
        return
    with open_bytes(path) as stream:
        content = stream.read()
    corrupt_contents = {
        "an empty file": b"",
        "a truncated file": content[: len(content) // 2],
        "a file without its first half": content[len(content) // 2 :],
        "a file that is not UTF-8": b"\xff\xfe\x00\xe9" * 8,
        "a file of another format": b"Shopping list\n\t(eggs, <milk>\n",
    }
    with TemporaryDirectory() as directory:
        corrupt_path = Path(directory, Path(path).name.removesuffix(".gz"))
        for description, corrupt_content in corrupt_contents.items():
            corrupt_path.write_bytes(corrupt_content)
            try:
                with suppress(DataError):
                    list(read(corrupt_path, name))
            except Exception as error:
                raise AssertionError(f"{description} must raise DataError, not {error!r}") from error


def check_writer(name: str, graphs: Iterable[Graph]) -> None:
    """Check that a writer is deterministic, and that what a round trip loses is counted as dropped.

    Args:
        name: The format's registered name. The round trip is skipped if the format has no reader.
        graphs: A few graphs that the format can store.
    """
    format_class: type[Format] = registry.load("format", name)
    # The core counts these fields as dropped, which would mask anything that the writer fails to count.
    default_fields = {field: getattr(Graph(""), field) for field in format_class.unsupported_fields}
    gold_graphs = [replace(graph, **default_fields) for graph in copy_graphs(graphs)]
    input_graphs = copy_graphs(gold_graphs)
    with TemporaryDirectory() as directory:
        first_path, second_path = Path(directory, "first"), Path(directory, "second")
        dropped_counts = write(input_graphs, first_path, name)
        require(input_graphs == gold_graphs, "`write` must not modify its input graphs")
        write(iter(input_graphs), second_path, name)
        require(first_path.stat().st_size, "`write` must not produce an empty file")
        require(first_path.read_bytes() == second_path.read_bytes(), "`write` must be deterministic")
        if format_class.read is Format.read:
            return
        read_options = ReadOptions({graph.id: graph.input for graph in gold_graphs if graph.input})
        restored_graphs = list(read(first_path, name, read_options))
    require(
        len(restored_graphs) == len(gold_graphs),
        f"{len(gold_graphs)} graphs were written, but {len(restored_graphs)} were read",
    )
    for graph, restored in zip(gold_graphs, restored_graphs, strict=True):
        restored = replace(restored, id=graph.id, framework=graph.framework, language=graph.language)
        # `evaluate` rejects a system output that has only sentences.
        f1 = evaluate([graph], [restored]).f1 if restored.nodes else float(not graph.nodes)
        require(
            f1 == 1 or dropped_counts,
            f"F1 after a round trip is {f1:.4f}, but `write` counted no dropped item",
            graph,
        )
