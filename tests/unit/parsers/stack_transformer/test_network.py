"""The stack-Transformer's network: its masks, and cached against uncached decoding."""

from operator import itemgetter

import pytest
import torch

from mrp_parsers.stack_transformer.features import StateBatch, extract_features
from mrp_parsers.stack_transformer.parser import StackTransformerParser
from mrp_parsers.stack_transformer.settings import StackTransformerSettings
from mrp_suite.config.settings import parse_settings
from mrp_suite.errors import ConfigError
from mrp_suite.graph.anchors import covered_tokens
from mrp_suite.graph.framework import find_framework
from mrp_suite.neural.parser import Example
from mrp_suite.transitions.system import is_forced
from support.parsers import TINY_STACK_TRANSFORMER_SETTINGS, get_max_length, load_sample

INPUT_SIZE = 8


def load_examples():
    return load_sample("stack-transformer", "amr")[1]


def build_parser(**overrides):
    torch.manual_seed(0)
    section = {**TINY_STACK_TRANSFORMER_SETTINGS, "history": 6, **overrides}
    settings = parse_settings(StackTransformerSettings, section)
    vocabulary = StackTransformerParser.build_vocabulary(settings, load_examples())
    return StackTransformerParser(settings, find_framework("amr").encoded_constraints, vocabulary, INPUT_SIZE)


@pytest.fixture(scope="module")
def batch():
    """Examples of different lengths, and random vectors whose padding is random too."""
    torch.set_num_threads(1)
    examples = list({len(example.tokens): example for example in load_examples()}.values())[:5]
    shape = (len(examples), get_max_length(examples), INPUT_SIZE)
    return examples, torch.randn(shape, generator=torch.Generator().manual_seed(0))


@pytest.fixture(scope="module")
def parser(batch):
    """A parser that is trained enough to build graphs, but whose predictions are still uncertain."""
    parser, examples = build_parser(), load_examples()
    optimizer = torch.optim.Adam(parser.parameters(), 0.01)
    for start in range(0, 120, 4):
        step_examples = examples[start % len(examples) :][:4]
        vectors = torch.randn(len(step_examples), get_max_length(step_examples), INPUT_SIZE)
        parser.loss(vectors, list(map(parser.prepare, step_examples))).backward()
        optimizer.step()
        optimizer.zero_grad()
    return parser.eval().requires_grad_(False)


def score_without_cache(parser, encoder_output, sequence, legal):
    """Return the log probabilities in the last state of `sequence`, from one pass over all its states."""
    states = StateBatch.from_sequences(encoder_output.token_mask, [0], [sequence])
    hidden, _ = parser.network.run_decoder(encoder_output, states, None)
    legal_mask = encoder_output.build_legal_mask([legal] * len(sequence))
    return parser.network.compute_log_probs(encoder_output, states, hidden, legal_mask)[-1]


def search_without_cache(parser, vectors, tokens, beam):
    """Run a reference beam search on one sentence, scoring one state at a time."""
    system, token_ids = parser.system, parser.vocabulary.tokens.encode_tokens(tokens)
    encoder_output = parser.network.run_encoder(vectors[None, : len(tokens)], [token_ids])
    active, finished = [(0.0, system.start(tokens), [])], []
    while active:
        candidates = []
        for score, state, prefix in active:
            sequence = [*prefix, extract_features(state)]
            best = score_without_cache(parser, encoder_output, sequence, system.legal(state)).topk(beam)
            for log_prob, action in zip(best.values.tolist(), best.indices.tolist(), strict=True):
                if log_prob > -torch.inf:
                    candidates.append((score + log_prob, state, sequence, action))
        active = []
        for score, state, sequence, action in sorted(candidates, key=itemgetter(0), reverse=True)[:beam]:
            system.apply(state := state.copy(), action)
            while not state.finished and is_forced(legal := system.legal(state)):
                system.apply(state, legal.bit_length() - 1)
            (finished if state.finished else active).append((score, state, sequence))
        active = [hypothesis for hypothesis in active if all(hypothesis[0] > score for score, *_ in finished)]
    return system.graph(max(finished, key=itemgetter(0))[1], tokens)


@pytest.mark.slow
@pytest.mark.parametrize("beam", [1, 3])
def test_cached_batched_decoding_equals_uncached_decoding(parser, batch, beam):
    examples, vectors = batch
    sentences = [tokens for _, tokens in examples]
    graphs = parser.decode(vectors, sentences, beam)
    assert sum(len(graph.edges) for graph in graphs) >= len(graphs)
    assert graphs == [
        search_without_cache(parser, *pair, beam) for pair in zip(vectors, sentences, strict=True)
    ]


def test_parallel_loss_equals_stepwise_loss(batch):
    examples, vectors = batch
    parser = build_parser(lexicon=False, links=False, label_smoothing=0).eval().requires_grad_(False)
    prepared, total_loss = list(map(parser.prepare, examples)), 0
    for sentence_vectors, (token_ids, states, legal_bitmasks, targets, _) in zip(
        vectors, prepared, strict=True
    ):
        encoder_output = parser.network.run_encoder(sentence_vectors[None, : len(token_ids)], [token_ids])
        for step, action in enumerate(targets):
            log_probs = score_without_cache(parser, encoder_output, states[: step + 1], legal_bitmasks[step])
            total_loss -= log_probs[action]
    token_count = sum(len(tokens) for _, tokens in examples)
    assert parser.loss(vectors, prepared).item() == pytest.approx(float(total_loss) / token_count, rel=1e-4)


@pytest.mark.parametrize("stack_and_buffer_heads", [True, False])
def test_attention_heads_are_masked_to_stack_and_buffer(batch, stack_and_buffer_heads):
    examples, vectors = batch
    parser = build_parser(stack_and_buffer_heads=stack_and_buffer_heads)
    sentences = [tokens for _, tokens in examples]
    tokens = min((tokens for tokens in sentences if len(tokens) > 3), key=len)
    padded_token_ids = parser.vocabulary.tokens.encode_tokens(max(sentences, key=len))
    token_mask = torch.arange(vectors.shape[1] + 1)[None] <= len(tokens)
    encoder_output = parser.network.run_encoder(vectors[:1], [padded_token_ids])._replace(
        token_mask=token_mask
    )
    state = parser.system.start(tokens)
    name_to_id = {str(action): action_id for action, action_id in parser.system.action_to_id.items()}
    action_names = "COPY_LEMMA SHIFT REDUCE REDUCE COPY_LEMMA SHIFT REDUCE COPY_LEMMA SWAP"
    for name in action_names.split():
        parser.system.apply(state, name_to_id[name])
    states = StateBatch.from_sequences(token_mask, [0], [[extract_features(state)]])
    mask = parser.network.build_memory_mask(encoder_output, states)
    all_tokens = list(range(len(tokens)))
    expected = [[0], all_tokens[2:], all_tokens] if stack_and_buffer_heads else [all_tokens] * 3
    assert [head_mask[0, 1:].nonzero().flatten().tolist() for head_mask in mask[0]] == expected
    assert mask[..., 0].all()


@pytest.mark.parametrize(("heads", "message"), [(5, "multiple"), (1, "at least 2")])
def test_invalid_head_count_is_rejected(heads, message):
    with pytest.raises(ConfigError, match=message):
        parse_settings(StackTransformerSettings, {**TINY_STACK_TRANSFORMER_SETTINGS, "heads": heads})


def test_token_arcs_are_positions_of_edge_endpoints():
    parser = build_parser()
    for graph, tokens in load_examples():
        if all(len(node.anchors) == 1 for node in graph.nodes):
            positions = {node.id: covered_tokens(node.anchors, tokens)[0] + 1 for node in graph.nodes}
            expected = {(positions[edge.source], positions[edge.target]) for edge in graph.edges}
            expected.add((0, positions[graph.tops[0]]))
            actual = parser.prepare(Example(graph, tokens)).token_arcs
            assert {arc for arc in actual if arc[0] != arc[1]} == {
                arc for arc in expected if arc[0] != arc[1]
            }
