"""Beam search: against exhaustive enumeration, and in the parsers that use it."""

import random
from dataclasses import dataclass, replace
from itertools import product

import pytest
import torch
from torch.overrides import TorchFunctionMode

from mrp_suite.config.loading import load_config
from mrp_suite.neural.decoder import search
from mrp_suite.neural.model import Task, build_vocabulary
from mrp_suite.training.data import encode_corpus, read_corpus
from support.parsers import get_max_length
from support.tiny_models import get_sample_path

# On a GPU, each of these functions synchronizes with the device or copies to it.
TRANSFER_FUNCTIONS = {
    *("item", "tolist", "numpy", "cpu", "nonzero", "__bool__", "__int__", "__float__", "__index__"),
    *("to", "tensor", "as_tensor"),
}


@dataclass
class SequenceState:
    length: int
    actions: tuple = ()
    finished: bool = False

    def copy(self):
        return replace(self)


class SequenceSystem:
    """Has three legal actions at each step except the second, which is forced."""

    def legal(self, state):
        return 0b010 if len(state.actions) == 1 else 0b111

    def apply(self, state, action):
        state.actions += (action,)
        state.finished = len(state.actions) == state.length


def score_last_action(sentence_index, actions):
    return 0 if len(actions) == 2 else -random.Random(repr((sentence_index, actions))).random()


def score_states(sentence_indices, states, legal_bitmasks, top_k):
    assert set(legal_bitmasks) == {0b111}
    scored_actions = [
        [(action, score_last_action(index, (*state.actions, action))) for action in range(3)]
        for index, state in zip(sentence_indices, states, strict=True)
    ]
    return [sorted(candidates, key=lambda candidate: -candidate[1])[:top_k] for candidates in scored_actions]


def test_full_beam_is_exact_and_beam_of_one_is_greedy():
    lengths = [5, 1, 4, 2, 5, 5]
    exact, greedy = (
        search(SequenceSystem(), list(map(SequenceState, lengths)), score_states, beam) for beam in (81, 1)
    )
    for index, length in enumerate(lengths):
        paths = [path for path in product(range(3), repeat=length) if path[1:2] in ((), (1,))]
        scores = {
            path: [score_last_action(index, path[: step + 1]) for step in range(length)] for path in paths
        }
        assert exact[index].actions == max(paths, key=lambda path: sum(scores[path]))
        assert greedy[index].actions == max(paths, key=scores.get)
    assert exact != greedy


class TransferCounter(TorchFunctionMode):
    count = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.count += function.__name__ in TRANSFER_FUNCTIONS
        return function(*args, **kwargs or {})


@pytest.mark.slow
@pytest.mark.parametrize(
    "config_name", ["tupa/amr", "hit-scir/ucca", "hit-scir/eds", "stack-transformer/amr"]
)
@torch.no_grad()
def test_device_transfer_count_is_independent_of_batch_size(config_name):
    config = load_config(config_name)
    [(framework, task_config)] = config.model.tasks.items()
    corpus = read_corpus(str(get_sample_path(framework)), task_config, config.dataset_reader, None, limit=2)
    examples = encode_corpus(corpus, task_config, config.dataset_reader)
    torch.manual_seed(0)
    parser = Task.build(framework, task_config, build_vocabulary(task_config, examples), 4).parser.eval()
    vectors = torch.randn(2, get_max_length(examples), 4)

    def count_transfers(copy_count):
        batch, batch_vectors = (
            list(map(parser.prepare, examples)) * copy_count,
            vectors.repeat(copy_count, 1, 1),
        )
        with TransferCounter() as training:
            parser.loss(batch_vectors, batch)
        with TransferCounter() as decoding:
            parser.decode(batch_vectors, [tokens for _, tokens in examples] * copy_count, 2)
        return training.count, decoding.count

    small_batch, large_batch = count_transfers(1), count_transfers(8)
    assert large_batch[0] == small_batch[0] > 0
    assert large_batch[1] == pytest.approx(small_batch[1], rel=0.3)  # rounding may break ties differently
