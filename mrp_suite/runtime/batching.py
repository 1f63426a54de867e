"""Batches of sentences of similar length under a token limit, which shrinks on out-of-memory errors."""

import logging
from collections.abc import Callable, Iterable, Sequence

# Lazy, so that `mrp cache` does not import torch.
lazy import torch

logger = logging.getLogger(__name__)


def batch_by_token_count(
    lengths: Sequence[int], max_tokens: int, order: Iterable[int] | None = None
) -> list[list[int]]:
    """Group sentence indices into batches of at most `max_tokens` tokens, padding included.

    Args:
        lengths: The token count of each sentence.
        max_tokens: The limit. A longer sentence forms a batch by itself.
        order: The indices to batch, in order; by default all, sorted by length.

    Returns:
        The sentence indices of each batch.

    >>> batch_by_token_count([5, 2, 9, 2], max_tokens=8)
    [[1, 3], [0], [2]]
    """
    batches: list[list[int]] = []
    max_length = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__) if order is None else order:
        max_length = max(max_length, lengths[index])
        if not batches or max_length * (len(batches[-1]) + 1) > max_tokens:
            batches.append([])
            max_length = lengths[index]
        batches[-1].append(index)
    return batches


class AdaptiveBatcher:
    """Splits batches into micro-batches, and lowers `max_tokens` when the device runs out of memory."""

    def __init__(self, max_tokens: int) -> None:
        self.max_tokens = max_tokens

    def run_with_oom_retry[T](
        self, function: Callable[[list[list[int]]], T], lengths: Sequence[int], batch_indices: list[int]
    ) -> T:
        """Call `function` on micro-batches; on `torch.OutOfMemoryError`, halve the token limit and retry.

        Args:
            function: Takes the sentence indices of all micro-batches.
            lengths: The token count of each sentence.
            batch_indices: The indices into `lengths` that form the batch.

        Returns:
            The result of the first call that succeeds.

        Raises:
            torch.OutOfMemoryError: The call fails although each micro-batch has one sentence.
        """
        max_tokens = self.max_tokens
        while True:
            micro_batches = batch_by_token_count(lengths, max_tokens, batch_indices)
            try:
                result = function(micro_batches)
                break
            except torch.OutOfMemoryError:
                if len(micro_batches) == len(batch_indices):
                    raise
            # Outside the handler, because the traceback references the failed call's tensors.
            torch.cuda.empty_cache()
            padded_sizes = (
                len(indices) * max(lengths[index] for index in indices)
                for indices in micro_batches
                if len(indices) > 1
            )
            max_tokens = max(padded_sizes) // 2
        if max_tokens < self.max_tokens:
            logger.warning(f"The device ran out of memory; continuing with {max_tokens} tokens per batch.")
            self.max_tokens = max_tokens
        return result

    def map_with_oom_retry[T](
        self, function: Callable[[list[int]], Sequence[T]], lengths: Sequence[int], batch_indices: list[int]
    ) -> list[T]:
        """Concatenate the per-sentence results of `function` on micro-batches; see `run_with_oom_retry`."""
        return self.run_with_oom_retry(
            lambda micro_batches: [result for indices in micro_batches for result in function(indices)],
            lengths,
            batch_indices,
        )
