"""Compare our training and parsing speeds with those of the original TUPA, HIT-SCIR and stack-Transformer.

The originals need Python 3.7 and libraries of that time. So their speeds, measured once on another machine,
are scaled by how much faster bare bert-base-cased runs here. All is in CPU time on one thread.
"""

import os
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click
import torch
import transformers

import mrp_suite
from common import SMALL_ENCODER, print_table_header, print_table_row, profile_parsing, read_corpus, time_call
from mrp_suite import Graph
from mrp_suite.config.loading import load_config
from mrp_suite.text.sentences import build_sentence
from mrp_suite.training.run import train
from precision import load_with_precision

BERT = "google-bert/bert-base-cased"
#: On the other machine: the encoder's words per second, and each original's sentences per second.
REFERENCE_ENCODER_SPEED = 210
ORIGINAL_TRAINING_SPEEDS = {"tupa": 1.62, "hit-scir": 0.79}
ORIGINAL_PARSING_SPEEDS = {"tupa": 2.19, "hit-scir": 2.33, "stack-transformer": 20}
EPOCH_COUNT, ENCODER_BATCH_SIZE = 10, 32


def select_by_length(name: str, token_count: int, count: int) -> list[Graph]:
    """Select `count` sentences within a third of `token_count` tokens, with about that mean length."""
    selected, total_deviation = [], 0
    for graph in read_corpus(name):
        deviation = len(build_sentence(graph, "eng").tokens) - token_count
        if abs(deviation) <= token_count / 3 and abs(total_deviation + deviation) <= 2 * token_count:
            selected.append(graph)
            total_deviation += deviation
    return selected[:count]


def count_tokens(graphs: Sequence[Graph]) -> int:
    return sum(len(build_sentence(graph, "eng").tokens) for graph in graphs)


@torch.inference_mode()
def measure_encoder_speed(graphs: Sequence[Graph]) -> float:
    """Return the words per second of Transformers alone, in float32 with batches sorted by length."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(BERT)
    model = transformers.AutoModel.from_pretrained(BERT, dtype=torch.float32)
    texts = iter(sorted((graph.input or "" for graph in graphs), key=len))
    model(**tokenizer(["A first call"], return_tensors="pt"))

    def encode_all() -> None:
        while batch := list(islice(texts, ENCODER_BATCH_SIZE)):
            model(**tokenizer(batch, padding=True, return_tensors="pt"))

    return count_tokens(graphs) / time_call(encode_all)[1]


def measure_training_speed(config: str, graphs: list[Graph], directory: Path, **overrides: Any) -> float:
    """Return the sentences per second of `train`, including oracles, encoding, validation and checkpoints."""
    directory.mkdir()
    mrp_suite.write(graphs, directory / "train.mrp")
    mrp_suite.write(graphs[: len(graphs) // 20], directory / "dev.mrp")
    os.environ["MRP_SUITE_CACHE"] = str(directory / "cache")
    base_overrides = {
        "train_data_path": str(directory / "train.mrp"),
        "validation_data_path": str(directory / "dev.mrp"),
        "dataset_reader.companion": None,
        "model.encoder.train_parameters": False,
        "trainer.num_epochs": EPOCH_COUNT,
        "trainer.learning_rate_scheduler.gradual_unfreezing": False,
    }
    settings = load_config(config, base_overrides, overrides)
    return EPOCH_COUNT * len(graphs) / time_call(lambda: train(settings, directory / "run"))[1]


@click.command(help=__doc__)
@click.option("--sentences", default=400, help="For training; half as many others are parsed [400].")
def main(sentences: int) -> None:
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    os.environ.setdefault("MRP_2020", "unused")
    ucca = select_by_length("ucca-eng/train", 22, sentences + sentences // 2)
    held_out = ucca[sentences:]
    scale = (encoder_speed := measure_encoder_speed(held_out)) / REFERENCE_ENCODER_SPEED
    click.echo(
        f"{len(held_out)} sentences of {count_tokens(held_out) / len(held_out):.1f} tokens are parsed."
    )
    click.echo(
        f"The encoder reads {encoder_speed:.0f} words/s, so the originals' speeds are scaled by {scale:.2f}."
    )
    print_table_header(
        "Work", "Sentences/s", "The original's, scaled", "Ratio", "Time in the encoder", "MRP F1"
    )

    def print_result(
        operation: str, speed: float, original_speed: float, encoder_fraction: float = 0, f1: float = 0
    ) -> None:
        cells = (f"{encoder_fraction:.0%}" if encoder_fraction else "", f"{f1:.2f}" if f1 else "")
        print_table_row(
            operation,
            f"{speed:.1f}",
            f"{original_speed * scale:.1f}",
            f"{speed / original_speed / scale:.1f}",
            *cells,
        )

    with tempfile.TemporaryDirectory() as name:
        temporary_directory = Path(name)
        for parser, config in (("tupa", "paper/ucca-eng"), ("hit-scir", "paper/ucca-deu")):
            english_overrides = {"model.encoder.model_name": BERT, "model.tasks.ucca.languages": ["eng"]}
            speed = measure_training_speed(
                config, ucca[:sentences], temporary_directory / parser, **english_overrides
            )
            print_result(f"`{parser}`, training", speed, ORIGINAL_TRAINING_SPEEDS[parser])
            for precision in ("float32", "int8"):
                speed, *details = profile_parsing(
                    load_with_precision(temporary_directory / parser / "run", precision), held_out
                )
                print_result(
                    f"`{parser}`, parsing in {precision}", speed, ORIGINAL_PARSING_SPEEDS[parser], *details
                )
        speed, *details = profile_parsing(mrp_suite.load("ucca-eng"), held_out)
        print_result(
            "The starter `ucca-eng`, parsing, beside HIT-SCIR",
            speed,
            ORIGINAL_PARSING_SPEEDS["hit-scir"],
            details[0],
        )
        amr = select_by_length("amr-little-prince/train", 16, sentences)
        split_index = 3 * len(amr) // 4
        small_overrides = {
            "model.encoder": {"model_name": SMALL_ENCODER, "layers": [-1]},
            "model.tasks.amr.languages": ["eng"],
        }
        measure_training_speed(
            "paper/stack-transformer", amr[:split_index], temporary_directory / "stack", **small_overrides
        )
        speed, encoder_fraction, _ = profile_parsing(
            mrp_suite.load(temporary_directory / "stack" / "run"), amr[split_index:], beam=1
        )
        operation = "`stack-transformer`, greedy parsing without the encoder"
        print_result(operation, speed / (1 - encoder_fraction), ORIGINAL_PARSING_SPEEDS["stack-transformer"])


if __name__ == "__main__":
    main()
