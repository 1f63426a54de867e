"""Helpers for tests of readers and writers."""

from mrp_suite.formats import ReadOptions, read, write

#: The name of the file that `write_and_read` creates.
ROUND_TRIP_FILENAME = "trip"


def parse_text(directory, file_name, text, **read_options):
    """Save `text` as `directory / file_name` and read it; return the graphs and the dropped counts."""
    (directory / file_name).write_bytes(text.encode())
    options = ReadOptions(**read_options)
    return list(read(directory / file_name, options=options)), +options.losses


def write_and_read(directory, graphs, format, **read_options):
    """Write `graphs` in `format` and read them back; return the result and the writer's dropped counts."""
    path = directory / ROUND_TRIP_FILENAME
    dropped_counts = write(graphs, path, format)
    return list(read(path, format, ReadOptions(**read_options))), dropped_counts


def get_anchored_strings(graph, anchors):
    """Return the substring of `graph.input` for each of `anchors`."""
    return [graph.input[anchor.start : anchor.end] for anchor in anchors]
