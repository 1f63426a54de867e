"""HIT-SCIR's network: batched training against incremental decoding."""

import random

import numpy as np
import pytest
import torch

from mrp_parsers.hit_scir.network import IncrementalEncoder
from mrp_parsers.hit_scir.parser import TRANSITION_SYSTEMS, HitScirParser
from mrp_parsers.hit_scir.settings import HitScirSettings
from mrp_parsers.hit_scir.stack_lstm import StackLSTM
from mrp_parsers.hit_scir.state import Stack
from mrp_parsers.hit_scir.trace import CELL_ROW_SIZE, CellTree, Trace, drain_rows
from mrp_suite.graph.framework import find_framework
from mrp_suite.transitions.replay import replay_oracle
from mrp_suite.transitions.system import is_forced
from support.parsers import get_max_length, load_sample

INPUT_SIZE = 6


def build_parser(framework, examples, **overrides):
    torch.manual_seed(0)
    sizes = dict.fromkeys(["input_size", "lstm_size", "item_size", "stack_size", "mlp_size"], 12)
    settings = HitScirSettings(transitions=framework, stack_layers=2, **sizes, **overrides)
    vocabulary = HitScirParser.build_vocabulary(settings, examples)
    return HitScirParser(
        settings, find_framework(framework).encoded_constraints, vocabulary, INPUT_SIZE
    ).eval()


def test_stack_lstm_equals_lstm_over_each_stack():
    rng, lstm, inputs = random.Random(0), StackLSTM(4, 5, num_layers=2), torch.randn(7, 4, requires_grad=True)
    tree, stacks = CellTree(), [Stack([], []) for _ in range(3)]
    cache, cells, top_ids, expected = lstm.create_cache(inputs.detach()), [], [], []
    for _ in range(25):
        for stack in stacks:
            for _ in range(rng.randint(0, min(2, len(stack)))):
                stack.pop(rng.randint(1, len(stack)))
            for _ in range(rng.randint(0, 3)):
                stack.push(rng.randrange(len(inputs)))
            top_ids.append(tree.add_stack(stack, int))
            expected.append(lstm.lstm(inputs[stack.entries])[0][-1] if stack else torch.zeros(5))
        cells.append(drain_rows(tree.new_cells, CELL_ROW_SIZE))
        with torch.no_grad():
            incremental = lstm.extend_tree(cache, inputs, cells[-1])
    batched, expected = lstm.encode_tree(inputs, np.concatenate(cells))[top_ids], torch.stack(expected)
    torch.testing.assert_close(batched, expected)
    torch.testing.assert_close(incremental[top_ids], expected)
    gradients = [
        torch.autograd.grad(outputs.square().sum(), [inputs, *lstm.parameters()])
        for outputs in (batched, expected)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("framework", TRANSITION_SYSTEMS)
@pytest.mark.parametrize("lstm_layers", [0, 1])
@torch.no_grad()
def test_batched_loss_equals_stepwise_decoding_scores(framework, lstm_layers):
    examples = load_sample("hit-scir", framework)[1][::4]
    parser = build_parser(framework, examples, lstm_layers=lstm_layers)
    parser.lemma_priors.clear()  # they are leave-one-out in training only
    vectors = torch.randn(len(examples), get_max_length(examples), INPUT_SIZE)
    total_loss = 0.0
    for sentence_vectors, (graph, tokens) in zip(vectors, examples, strict=True):
        token_ids = parser.vocabulary.tokens.encode_tokens(tokens)
        encoder_output = parser.network.encode_sentences(sentence_vectors[None, : len(tokens)], [token_ids])
        trace, encoder = Trace(parser.system), IncrementalEncoder(parser.network, encoder_output)
        state = parser.system.start(tokens)
        for legal, action in replay_oracle(parser.system, state, graph, tokens):
            if not is_forced(legal):
                [scored_actions] = parser._score_states(trace, encoder, [0], [state], [legal], 10_000)
                total_loss -= dict(scored_actions)[action]
    loss = parser.loss(vectors, [parser.prepare(example) for example in examples])
    assert loss.item() == pytest.approx(total_loss / sum(len(tokens) for _, tokens in examples), rel=1e-5)


@pytest.mark.parametrize("framework", TRANSITION_SYSTEMS)
@pytest.mark.parametrize("beam", [1, 3])
@torch.no_grad()
def test_prediction_is_independent_of_batch(framework, beam):
    _, examples = load_sample("hit-scir", framework)
    parser, sentences = (
        build_parser(framework, examples),
        [examples[0].tokens[:length] for length in (1, 3, 2)],
    )
    vectors = torch.randn(3, 3, INPUT_SIZE)
    expected = [
        parser.decode(sentence_vectors[None, : len(tokens)], [tokens], beam)[0]
        for sentence_vectors, tokens in zip(vectors, sentences, strict=True)
    ]
    assert parser.decode(vectors, sentences, beam) == expected


@pytest.mark.parametrize("framework", TRANSITION_SYSTEMS)
def test_all_parameters_get_gradients_in_mixed_precision(monkeypatch, framework):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # it has no bfloat16 LSTM for older CPUs
    _, examples = load_sample("hit-scir", framework)
    parser = build_parser(framework, examples, label_smoothing=0.1).train()
    vectors = torch.randn(len(examples), get_max_length(examples), INPUT_SIZE)
    with torch.autocast("cpu", torch.bfloat16):
        loss = parser.loss(vectors, [parser.prepare(example) for example in examples])
    loss.backward()
    without_gradient = [name for name, weight in parser.named_parameters() if not weight.grad.abs().sum() > 0]
    # In these short sentences, the deque rarely holds a second item.
    assert all(name.startswith("network.deque_lstm.lstm.weight_hh") for name in without_gradient)


@pytest.mark.parametrize("framework", TRANSITION_SYSTEMS)
def test_row_keys_cover_all_vocabulary_sized_parameters(framework):
    _, examples = load_sample("hit-scir", framework)
    small_parser, full_parser = build_parser(framework, examples[:5]), build_parser(framework, examples)
    weights, row_keys = full_parser.state_dict(), full_parser.get_row_keys()
    resized = {
        name for name, tensor in small_parser.state_dict().items() if tensor.shape != weights[name].shape
    }
    assert resized <= set(row_keys)
    assert all(len(set(keys)) == len(weights[name]) for name, keys in row_keys.items())
