"""Contract checks for parsers and encoders."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import torch
from safetensors.torch import load, save
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mrp_suite import config
from mrp_suite.config.schema import TaskConfig
from mrp_suite.graph import Graph
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.neural.encoder import Encoder
from mrp_suite.neural.model import Task, build_vocabulary
from mrp_suite.neural.parser import Example, Parser
from mrp_suite.testing.assertions import copy_graphs, encode_graphs, require, require_valid_graph
from mrp_suite.text.tokenizer import build_tokens_from_words
from mrp_suite.transitions.replay import OracleError

_INPUT_SIZE = 16
_TRAINING_STEPS = 5


@torch.random.fork_rng(devices=[])
def check_parser(
    section: config.Section | str, framework: config.Section | str, graphs: Iterable[Graph]
) -> None:
    """Check that a parser learns, decodes valid graphs independently of the batch, and can be serialized.

    It trains for a few steps on random word vectors, so a few graphs and small layers are enough.

    Args:
        section: The parser's registered name or config section.
        framework: The framework's registered name or config section.
        graphs: Gold graphs of `framework`.
    """
    torch.manual_seed(0)
    task_config = TaskConfig(framework, section)
    examples, sentences = encode_graphs(framework, copy_graphs(graphs))
    vocabulary = build_vocabulary(task_config, examples)
    task = Task.build("checked", task_config, vocabulary, _INPUT_SIZE)
    token_lists = [sentence.tokens for sentence in sentences]
    word_vectors = [torch.randn(len(tokens), _INPUT_SIZE) for tokens in token_lists]
    _check_training(task.parser, examples, word_vectors)

    restored_vocabulary = msgspec.json.decode(msgspec.json.encode(vocabulary))
    restored_parser = Task.build("restored", task_config, restored_vocabulary, _INPUT_SIZE).parser
    state_dict = {name: tensor.clone() for name, tensor in task.parser.state_dict().items()}
    restored_parser.load_state_dict(load(save(state_dict)))
    with torch.inference_mode():
        padded_vectors = pad_sequence(word_vectors, batch_first=True)
        greedy_graphs, beam_graphs = (
            task.parser.decode(padded_vectors, token_lists, beam) for beam in (1, 2)
        )
        require(
            len(greedy_graphs) == len(beam_graphs) == len(sentences),
            "`decode` must return one graph for each sentence",
        )
        for sentence, *encoded_graphs in zip(sentences, greedy_graphs, beam_graphs, strict=True):
            for encoded_graph in encoded_graphs:
                graph = postprocess_graph(task.framework, encoded_graph, sentence)
                require_valid_graph(graph, task.framework, "a predicted graph must be valid")
        shortest_index = min(range(len(token_lists)), key=lambda index: len(token_lists[index]))
        unbatched_graphs = task.parser.decode(
            word_vectors[shortest_index][None], [token_lists[shortest_index]], 1
        )
        require(
            unbatched_graphs == [greedy_graphs[shortest_index]],
            "a predicted graph must not depend on the batch or its padding",
        )
        require(
            restored_parser.eval().decode(padded_vectors, token_lists, 1) == greedy_graphs,
            "the vocabulary as JSON and the `state_dict` must restore the parser",
        )


def _check_training(parser: Parser[Any], examples: Sequence[Example], word_vectors: Sequence[Tensor]) -> None:
    batch, batch_vectors = [], []
    for example, vectors in zip(examples, word_vectors, strict=True):
        original_graph = example.graph.copy()
        with suppress(OracleError):
            batch.append(parser.prepare(example))
            batch_vectors.append(vectors)
        require(example.graph == original_graph, "`prepare` must not modify the graph", original_graph)
    require(batch, "`prepare` must accept at least one of the graphs")
    padded_vectors = pad_sequence(batch_vectors, batch_first=True).requires_grad_()
    # Evaluation mode disables dropout, so that the losses are comparable.
    optimizer = torch.optim.Adam(parser.eval().parameters(), lr=1e-3)
    losses = []
    for _ in range(_TRAINING_STEPS):
        optimizer.zero_grad()
        loss = parser.loss(padded_vectors, batch)
        require(loss.ndim == 0 and loss.isfinite(), f"`loss` must return a finite scalar, got {loss}")
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    require(
        padded_vectors.grad is not None and padded_vectors.grad.any(),
        "the loss must depend on the word vectors",
    )
    require(losses[-1] < losses[0], f"training must reduce the loss, got {losses}")


@torch.inference_mode()
def check_encoder(section: config.Section | str, sentences: Sequence[Sequence[str]]) -> None:
    """Check that an encoder's vectors are finite, of the declared shape and independent of the batch.

    Its `identity` must also be the same for the same settings.

    Args:
        section: The encoder's registered name or config section.
        sentences: The words of a few sentences.
    """
    require(sentences, "the check needs at least one sentence")
    encoder: Encoder = config.build("encoder", section, None).eval()
    token_lists = [build_tokens_from_words(words, None)[1] for words in sentences]
    for tokens, vectors in zip(token_lists, encoder(token_lists), strict=True):
        expected_shape = (len(tokens), encoder.layers, encoder.width)
        require(
            vectors.shape == expected_shape,
            f"the vectors must have the shape {expected_shape}, got {tuple(vectors.shape)}",
        )
        require(vectors.isfinite().all(), "the vectors must be finite")
        # The tolerance allows for bfloat16.
        is_close = torch.allclose(encoder([tokens])[0].float(), vectors.float(), rtol=0.05, atol=0.05)
        require(is_close, "a sentence's vectors must not depend on the batch")
    second_encoder: Encoder = config.build("encoder", section, None)
    require(second_encoder.identity() == encoder.identity(), "equal settings must give an equal `identity`")
