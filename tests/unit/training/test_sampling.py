from collections import Counter
from itertools import groupby

from mrp_suite.config.schema import LoaderConfig
from mrp_suite.training.sampling import WeightedCorpus, build_epoch_batches

LENGTHS = {"small": [5] * 20, "large": [4, 5] * 30}
LOADER = LoaderConfig(batch_tokens=10)


def count_examples(corpora, epoch, seed=1, **loader_settings):
    lengths = {"task": [3] * sum(corpus.example_count for corpus in corpora)}
    loader = LoaderConfig(**loader_settings)
    batches = build_epoch_batches(lengths, loader, seed, epoch, corpora={"task": corpora})
    return Counter(index for batch in batches for index in batch.example_indices)


def test_tasks_alternate_with_equal_example_counts():
    batches = build_epoch_batches(LENGTHS, LOADER, seed=1, epoch=1)
    assert Counter(task for task, indices in batches for _ in indices) == {"small": 20, "large": 20}
    assert len(list(groupby(batch.task for batch in batches))) == len(batches)
    assert all(sum(LENGTHS[task][index] for index in indices) <= 10 for task, indices in batches)


def test_larger_task_is_exhausted_before_it_repeats():
    batches = [batch for epoch in (1, 2, 3) for batch in build_epoch_batches(LENGTHS, LOADER, 1, epoch)]
    assert sorted(index for task, indices in batches if task == "large" for index in indices) == [*range(60)]


def test_batches_are_sharded_by_rank():
    shards = [build_epoch_batches(LENGTHS, LOADER, 1, 1, rank, world_size=3) for rank in range(3)]
    assert [len(shard) for shard in shards] == [7, 7, 7]
    assert all(
        any(batch in shard for shard in shards) for batch in build_epoch_batches(LENGTHS, LOADER, 1, 1)
    )


def test_corpus_weights_determine_examples_per_epoch():
    corpora = [WeightedCorpus(5, 3), WeightedCorpus(0), WeightedCorpus(4), WeightedCorpus(40, 0.25)]
    epochs = [count_examples(corpora, epoch) for epoch in (1, 2, 3, 4)]
    for counts in epochs:
        assert [counts[index] for index in range(9)] == [3] * 5 + [1] * 4
        assert counts.total() == 15 + 4 + 10
    assert sorted(index for counts in epochs for index in counts if index >= 9) == list(range(9, 49))
    assert count_examples(corpora, 2) == epochs[1] != count_examples(corpora, 2, seed=2)


def test_corpus_weights_are_proportions_with_instances_per_epoch():
    corpora = [WeightedCorpus(2, 1.5), WeightedCorpus(3, 0.01)]
    assert count_examples(corpora, 1, instances_per_epoch=24) == {0: 9, 1: 9, 2: 2, 3: 2, 4: 2}
