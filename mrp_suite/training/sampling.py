"""The order of training batches. It depends only on the seed and the epoch, so that a run can be resumed."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from mrp_suite.config.schema import LoaderConfig
from mrp_suite.runtime.batching import batch_by_token_count

# The relative noise on lengths before sorting, so that batches differ between epochs.
LENGTH_NOISE = 0.15


class Batch(NamedTuple):
    """The name of a task, and indices into its training examples."""

    task: str
    example_indices: list[int]


class WeightedCorpus(NamedTuple):
    """A range of consecutive examples of a task, and the number of passes over it in each epoch."""

    example_count: int
    weight: float = 1.0

    @property
    def sample_count(self) -> int:
        """The number of its examples in each epoch."""
        return max(1, round(self.weight * self.example_count)) if self.example_count else 0


def sample_examples(corpora: Sequence[WeightedCorpus], seed: int, start: int, stop: int) -> np.ndarray:
    """Return the example indices at positions `start` to `stop` of a task's infinite example stream.

    The stream is a series of shuffled cycles, each with `sample_count` examples of every corpus. A corpus
    with a fractional weight continues in each cycle where it stopped, so that all its examples are used.
    """
    cycle_length = sum(corpus.sample_count for corpus in corpora)
    cycles, offsets = np.divmod(np.arange(start, stop), cycle_length)
    slots = np.random.default_rng(seed).permutation(cycle_length)[offsets]
    indices = np.empty_like(slots)
    first_slot = first_example = 0
    for corpus_index, corpus in enumerate(corpora):
        if not corpus.example_count:
            continue
        order = np.arange(corpus.example_count)
        if corpus.sample_count % corpus.example_count:
            np.random.default_rng([seed, 0, corpus_index + 1]).shuffle(order)
        mask = (first_slot <= slots) & (slots < first_slot + corpus.sample_count)
        positions = cycles[mask] * corpus.sample_count + slots[mask] - first_slot
        indices[mask] = first_example + order[positions % corpus.example_count]
        first_slot += corpus.sample_count
        first_example += corpus.example_count
    return indices


def build_epoch_batches(
    lengths: Mapping[str, Sequence[int]],
    loader: LoaderConfig,
    seed: int,
    epoch: int,
    rank: int = 0,
    world_size: int = 1,
    corpora: Mapping[str, Sequence[WeightedCorpus]] | None = None,
) -> list[Batch]:
    """Build one rank's batches for an epoch. Tasks alternate, and each gets the same number of examples.

    Args:
        lengths: The token count of each example, by task name.
        loader: Supplies the batch size and the epoch size.
        seed: The run's random seed.
        epoch: The epoch number, from 1.
        rank: The rank whose shard is returned.
        world_size: The number of shards. The first batches are repeated to make all equally long.
        corpora: Divides each task's examples into weighted corpora; by default they form one of weight 1.
    """
    rng = np.random.default_rng([seed, epoch])
    corpora = corpora or {task: [WeightedCorpus(len(task_lengths))] for task, task_lengths in lengths.items()}
    epoch_size = loader.instances_per_epoch or min(
        sum(corpus.sample_count for corpus in task_corpora) for task_corpora in corpora.values()
    )
    # Sorting by the relative position within each task's batches interleaves the tasks evenly.
    positioned_batches = []
    for task, task_lengths in lengths.items():
        indices = sample_examples(corpora[task], seed, (epoch - 1) * epoch_size, epoch * epoch_size)
        noise = rng.uniform(1 - LENGTH_NOISE, 1 + LENGTH_NOISE, epoch_size)
        noisy_lengths = np.asarray(task_lengths)[indices] * noise
        batches = batch_by_token_count(
            task_lengths, loader.batch_tokens, indices[noisy_lengths.argsort()].tolist()
        )
        for position, batch_index in enumerate(rng.permutation(len(batches))):
            positioned_batches.append(((position + 0.5) / len(batches), Batch(task, batches[batch_index])))
    all_batches = [batch for _, batch in sorted(positioned_batches)]
    step_count = ceil(len(all_batches) / world_size)
    return [all_batches[(step * world_size + rank) % len(all_batches)] for step in range(step_count)]
