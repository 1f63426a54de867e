"""The vocabulary of TUPA and HIT-SCIR."""

from collections.abc import Sequence

from msgspec import Struct

from mrp_parsers.common.labels import LabelVocabulary, encode_pairs
from mrp_parsers.common.lemma_prior import LemmaCounts, count_by_lemma, merge_lemma_counts
from mrp_parsers.common.token_features import TokenVocabulary
from mrp_suite.graph.anchors import covered_tokens
from mrp_suite.neural.parser import Example


class Vocabulary(Struct):
    """Output labels, input token features, and the counts for the lemma priors."""

    labels: LabelVocabulary
    tokens: TokenVocabulary
    label_lemma_counts: LemmaCounts
    property_lemma_counts: LemmaCounts

    @classmethod
    def from_examples(cls, examples: Sequence[Example], count_lemmas: bool = True) -> Vocabulary:
        """Build the vocabulary of training examples. The lemma counts are empty unless `count_lemmas`."""
        labels, properties = [], []
        for graph, tokens in examples if count_lemmas else ():
            for node in graph.nodes:
                for head_index in covered_tokens(node.anchors, tokens)[:1]:
                    lemma, pairs = tokens[head_index].lemma, encode_pairs(node.properties, node.values)
                    labels += [(lemma, node.label, 1)] if node.label is not None else []
                    properties += [(lemma, "=".join(pair), 1) for pair in pairs]
        return cls(
            LabelVocabulary.from_graphs(graph for graph, _ in examples),
            TokenVocabulary.from_sentences([tokens for _, tokens in examples]),
            count_by_lemma(labels),
            count_by_lemma(properties),
        )

    def merge_with(self, other: Vocabulary) -> Vocabulary:
        """Return the union of both vocabularies."""
        return Vocabulary(
            self.labels.merge_with(other.labels),
            self.tokens.merge_with(other.tokens),
            merge_lemma_counts(self.label_lemma_counts, other.label_lemma_counts),
            merge_lemma_counts(self.property_lemma_counts, other.property_lemma_counts),
        )
