"""Print the encoding table of docs/frameworks.md, with one row for each corpus directory argument."""

import sys
from collections import Counter
from pathlib import Path

from mrp_suite.formats import read
from mrp_suite.graph.framework import find_framework
from support.frameworks import prepare_examples


def count_labels_and_properties(graphs):
    nodes = [node for graph in graphs for node in graph.nodes]
    labels = Counter(node.label for node in nodes if node.label)
    return labels, Counter(pair for node in nodes for pair in zip(node.properties, node.values, strict=True))


def format_unseen_rate(train_counts, dev_counts):
    unseen_count = sum(count for item, count in dev_counts.items() if item not in train_counts)
    return f"{unseen_count / dev_counts.total():.1%}" if dev_counts else "none"


def format_cells(train, dev):
    train_counts, dev_counts = count_labels_and_properties(train), count_labels_and_properties(dev)
    unseen_rates = map(format_unseen_rate, train_counts, dev_counts, strict=True)
    sizes = [sum(len(getattr(graph, field)) for graph in train) / len(train) for field in ("nodes", "edges")]
    return [*(f"{size:.1f}" for size in sizes), f"{len(train_counts[0]):,}", *unseen_rates]


def format_row(directory):
    train, dev = (list(read(*directory.glob(f"{split}.[am][mr][rp]*"))) for split in ("train", "dev"))
    framework = find_framework(train[0].framework)
    encoded = [framework.encode(*example) for example in prepare_examples(train + dev)]
    encoded_cells = format_cells(encoded[: len(train)], encoded[len(train) :])
    pairs = zip(format_cells(train, dev), encoded_cells, strict=True)
    return f"| `{directory.name}` | {' | '.join(f'{before} → {after}' for before, after in pairs)} |"


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(format_row(Path(argument)), flush=True)
