"""The contextual word aligner of Sheth et al. (2021)."""

from mrp_alignment.words.embedding import EmbeddingAligner, EmbeddingSettings, compute_cosine_similarities
from mrp_alignment.words.subwords import SubwordVectors
from mrp_suite.text.word_aligner import Direction, WordAlignment, select_links


class ContextualSettings(EmbeddingSettings, frozen=True):
    """The settings of the `contextual` word aligner."""

    direction: Direction = "forward"


class ContextualAligner(EmbeddingAligner):
    """Links words by the cosine similarity of their vectors, averaged over layers and subwords."""

    settings_type = ContextualSettings
    settings: ContextualSettings

    def align_pair(self, source: SubwordVectors, target: SubwordVectors) -> WordAlignment:
        """Select the most similar words in `settings.direction`."""
        scores = compute_cosine_similarities(source.pool_words(), target.pool_words())
        return WordAlignment(select_links(scores, self.settings.direction), scores)
