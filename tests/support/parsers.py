"""Sample data and small settings for the parser tests."""

from functools import cache

import mrp_suite
from mrp_suite.config.loading import load_config
from mrp_suite.graph.validation import validate_graph
from mrp_suite.training.data import encode_corpus, read_corpus
from support.tiny_models import get_sample_path

FRAMEWORKS = ("ucca", "eds", "ptg", "drg", "amr")
TINY_STACK_TRANSFORMER_SETTINGS = {
    "tokens": {"lemma_size": 16, "tag_size": 4},
    "size": 48,
    "feed_forward_size": 48,
    "heads": 3,
    "feature_size": 8,
    "dropout": 0.0,
    "input_dropout": 0.0,
}


@cache
def load_sample(parser_name, framework_name):
    """Return a framework's sample corpus and its examples, encoded as the parser's config specifies."""
    config = load_config(f"{parser_name}/{framework_name}")
    task_config = config.model.tasks[framework_name]
    corpus = read_corpus(str(get_sample_path(framework_name)), task_config, config.dataset_reader, None)
    return corpus, encode_corpus(corpus, task_config, config.dataset_reader)


def get_max_length(examples):
    """Return the token count of the longest example."""
    return max(len(example.tokens) for example in examples)


def find_validation_errors(graph, framework):
    """Return the violations of `graph` that are not warnings."""
    return [violation for violation in validate_graph(graph, framework) if not violation.is_warning]


def compute_oracle_f1(mrp, directory, config_name, gold_path):
    """Run `mrp oracle` on `gold_path`, and return the MRP F1 of its output."""
    mrp("oracle", config_name, gold_path, "-o", directory / "oracle.mrp")
    return mrp_suite.evaluate(mrp_suite.read(gold_path), mrp_suite.read(directory / "oracle.mrp")).f1


def compute_oracle_smatch(mrp, directory, config_name, gold_path):
    """Run `mrp oracle` on the AMR file `gold_path`, and return the Smatch F1 of its output."""
    mrp("convert", gold_path, directory / "gold.mrp")
    mrp("oracle", config_name, gold_path, "-o", directory / "oracle.mrp")
    gold, system = (mrp_suite.read(directory / name) for name in ("gold.mrp", "oracle.mrp"))
    return mrp_suite.evaluate(gold, system, metric="smatch").f1
