"""Input files and records for the scoring tests."""

import json


def write_files(directory, *contents, suffix="mrp"):
    """Write each text, or list of MRP records, to a separate file, and return the paths."""
    paths = [directory / f"{index}.{suffix}" for index in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)))
    return paths


def run_evaluate(mrp, directory, gold, system, *arguments, suffix="mrp"):
    """Return the JSON report of `mrp evaluate` on two contents, which are as for `write_files`."""
    paths = write_files(directory, gold, system, suffix=suffix)
    return json.loads(mrp("evaluate", *paths, "--json", *arguments).stdout)


def build_record(graph_id, *labels, **fields):
    """Build an MRP record whose top has the first label, with a child for each further label."""
    nodes = [{"id": index, "label": label} for index, label in enumerate(labels)]
    edges = [{"source": 0, "target": index, "label": "ARG1"} for index in range(1, len(labels))]
    return {"id": graph_id, "tops": [0][: len(labels)], "nodes": nodes, "edges": edges, **fields}


def split_rows(table):
    """Return the lines of a plain-text table with their whitespace collapsed."""
    return [" ".join(line.split()) for line in table.splitlines()]
