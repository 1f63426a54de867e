"""The base class of format plugins, and the options of their readers."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, TextIO

from mrp_suite.errors import DataError, Location, UsageError
from mrp_suite.graph import Graph
from mrp_suite.utils.files import PathLike

#: The number of items that a conversion dropped, by a plural description such as ":wiki links".
DroppedCounts = Counter[str]
#: The key in `Graph.extra` that marks an id as generated from the graph's position in its file.
AUTO_ID_KEY = "numbered"

logger = logging.getLogger(__name__)


def log_recovered(error: DataError) -> None:
    """Log an error from which a reader recovered."""
    logger.warning("%s", error)


def log_skipped(error: DataError) -> None:
    """Log a malformed graph. Pass this as `ReadOptions.on_unreadable` to make `read` skip such graphs."""
    logger.warning("Skipped %s", error)


@dataclass
class ReadOptions:
    """The options of a reader, and the counter of the items that it drops.

    Attributes:
        texts: The raw text of each graph by id, for formats that store none.
        language: The default language of graphs.
        losses: Receives the counts of dropped items.
        framework: The default framework of graphs.
        keep_all: If false, apply `Framework.apply_mrp_conventions`, which removes e.g. `:wiki` links and
            implicit units, and remove alignments unless `alignments` is true.
        alignments: If true, convert the alignments of an unanchored framework to anchors.
        on_unreadable: Called with the error of each malformed graph that the format can skip. If None,
            the first error is raised.
        on_recovered: Called with each error from which a reader recovers, e.g. a sentence without a graph.
    """

    texts: Mapping[str, str] = field(default_factory=dict)
    language: str | None = None
    losses: DroppedCounts = field(default_factory=Counter)
    framework: str | None = None
    keep_all: bool = True
    alignments: bool = False
    on_unreadable: Callable[[DataError], None] | None = None
    on_recovered: Callable[[DataError], None] = log_recovered

    def reject_graph(self, error: DataError) -> None:
        """Pass the error of a malformed graph to `on_unreadable`, or raise it if that is None."""
        if self.on_unreadable is None:
            raise error
        self.on_unreadable(error)


class Format:
    """A file format. A subclass overrides `read`, `write` or both.

    Attributes:
        suffixes: The file name suffixes, without `.gz`.
        signature_pattern: A regular expression for the start of a typical line. It identifies the format on
            standard input and in files with generic names such as `dev.txt`.
        sidecar_suffixes: The suffixes of auxiliary files that the reader opens next to its input file.
        directory_marker: For a directory-based format, the name of the file that identifies a directory.
        is_low_priority: If true, other formats in the same input directory take precedence.
        has_local_ids: If true, ids are unique only within a file, and get its name as a prefix when a
            directory is read.
        stores_graphs: Whether the writer stores nodes and edges, and not only the sentence.
        unsupported_fields: The fields of `Graph`, such as `provenance`, that the writer drops.
        extra_keys: The keys of `extra` that the writer stores; None for all.
    """

    suffixes: ClassVar[tuple[str, ...]] = ()
    signature_pattern: ClassVar[str | None] = None
    sidecar_suffixes: ClassVar[tuple[str, ...]] = ()
    directory_marker: ClassVar[str | None] = None
    is_low_priority: ClassVar[bool] = False
    has_local_ids: ClassVar[bool] = False
    stores_graphs: ClassVar[bool] = True
    unsupported_fields: ClassVar[tuple[str, ...]] = ()
    extra_keys: ClassVar[tuple[str, ...] | None] = ()

    def stores_graph_field(self, key: str, value: object) -> bool:
        """Return whether the writer stores this item of `Graph.extra` although `extra_keys` omits `key`."""
        return False

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield each graph with the location where it starts.

        Raises:
            DataError: The input is malformed.
        """
        raise UsageError("this format cannot be read, only written")

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write `graphs` to `stream`, and count in `dropped_counts` what the format cannot represent."""
        raise UsageError("this format cannot be written, only read; the format `mrp` can store any graph")


class ObjectConverter(Protocol):
    """A format plugin that also converts to and from the objects of the format's own Python library."""

    def convert_to_object(self, graph: Graph) -> tuple[Any, dict[str, int]]:
        """Return an object that accepts new attributes, and the node id of each of its variables."""

    def convert_from_object(self, native_object: Any) -> tuple[Graph, list[str]]:
        """Return the graph of `native_object`, and the variable of each of its nodes."""


def mark_auto_id(graph: Graph) -> None:
    """Record that the input had no id for `graph`, so that its id was generated from its position."""
    graph.extra = {**(graph.extra or {}), AUTO_ID_KEY: True}


def has_auto_id(graph: Graph) -> bool:
    """Return whether the id of `graph` was generated from its position."""
    return bool(graph.extra and graph.extra.get(AUTO_ID_KEY))


@contextmanager
def attach_location(location: Location, graph_id: str | None = None) -> Iterator[None]:
    """Add `location` and `graph_id` to any `DataError` that the block raises without a location."""
    try:
        yield
    except DataError as error:
        if error.location:
            raise
        reason = error.cause if graph_id is None else f"graph {graph_id}: {error.cause}"
        raise DataError(reason, location) from error
