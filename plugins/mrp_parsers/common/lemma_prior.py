"""A count-based prior over the outputs, such as labels, that each lemma had in training.

In a few thousand sentences, most lemmas occur once or twice: too rarely for an embedding to learn their
senses, but often enough for a count. A learned gate weights the counts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

import torch
from torch import Tensor, nn

from mrp_parsers.common.token_features import LEMMA, TokenVocabulary

MAX_OUTPUTS_PER_LEMMA = 12

#: For each lemma, the names of its most frequent outputs with their counts.
type LemmaCounts = dict[str, dict[str, int]]
#: (lemma, output name, count).
type Occurrence = tuple[str, str, int]


def count_by_lemma(occurrences: Iterable[Occurrence]) -> LemmaCounts:
    """Sum the counts by lowercased lemma, and keep the `MAX_OUTPUTS_PER_LEMMA` most frequent outputs."""
    counters: dict[str, Counter[str]] = defaultdict(Counter)
    for lemma, output_name, count in occurrences:
        counters[lemma.lower()][output_name] += count
    return {lemma: dict(counter.most_common(MAX_OUTPUTS_PER_LEMMA)) for lemma, counter in counters.items()}


def merge_lemma_counts(*tables: LemmaCounts) -> LemmaCounts:
    """Add up several tables of counts."""
    return count_by_lemma(
        (lemma, output_name, count)
        for table in tables
        for lemma, counts in table.items()
        for output_name, count in counts.items()
    )


class LemmaPrior(nn.Module):
    """Adds a gated bonus to the logits of the outputs that a lemma had in training.

    Args:
        lemma_counts: The training counts.
        vocabulary: Defines the lemma ids.
        output_names: The name of each logit, as used in `lemma_counts`.
        hidden_size: The input size of the gate.
    """

    output_indices: Tensor
    counts: Tensor

    def __init__(
        self,
        lemma_counts: LemmaCounts,
        vocabulary: TokenVocabulary,
        output_names: Sequence[str],
        hidden_size: int,
    ) -> None:
        super().__init__()
        name_to_index = {name: index for index, name in enumerate(output_names)}
        lemmas = vocabulary.values[LEMMA]
        entries = [
            (row, column, name_to_index[name], count)
            for row, lemma in enumerate(lemmas, 1)  # row 0 is the unknown lemma
            for column, (name, count) in enumerate(
                islice(lemma_counts.get(lemma, {}).items(), MAX_OUTPUTS_PER_LEMMA)
            )
        ]
        sparse_table = torch.tensor(entries, dtype=torch.long).view(-1, 4)
        table = sparse_table.new_zeros(len(lemmas) + 1, MAX_OUTPUTS_PER_LEMMA, 2)
        table[sparse_table[:, 0], sparse_table[:, 1]] = sparse_table[:, 2:]
        self.register_buffer("output_indices", table[..., 0], persistent=False)
        self.register_buffer("counts", table[..., 1].float(), persistent=False)
        self.gate = nn.Linear(hidden_size, 3)
        nn.init.zeros_(self.gate.weight)
        nn.init.ones_(self.gate.bias)

    def forward(self, logits: Tensor, hidden: Tensor, lemma_ids: Tensor, targets: Tensor | None) -> Tensor:
        """Add the prior to `logits`.

        Args:
            logits: (row_count, output_count).
            hidden: The input of the gate, (row_count, hidden_size).
            lemma_ids: (row_count,).
            targets: In training, the gold outputs, (row_count,) or (row_count, target_count).

        Returns:
            (row_count, output_count).
        """
        # Both are (row_count, MAX_OUTPUTS_PER_LEMMA).
        indices, counts = self.output_indices[lemma_ids], self.counts[lemma_ids]
        if targets is not None:
            # Leave-one-out: an unseen sentence does not contribute to the counts either.
            targets = targets if targets.dim() > 1 else targets[:, None]
            is_target = (indices[..., None] == targets[:, None]).any(-1)
            counts = (counts - is_target.float()).clamp(min=0)
        frequencies = counts / counts.sum(-1, keepdim=True).clamp(min=1)
        features = torch.stack([counts.sign(), counts.log1p() / 2, frequencies], -1)
        return logits.scatter_add(1, indices, (features * self.gate(hidden).float()[:, None]).sum(-1))
