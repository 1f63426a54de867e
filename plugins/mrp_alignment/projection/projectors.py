"""The projectors of Sheth et al. (2021). Each stage aligns the concepts that earlier stages did not."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from mrp_alignment.concepts.base import build_states, complete_alignments
from mrp_alignment.concepts.em import CombinedAligner, EmSettings
from mrp_alignment.projection.slots import localize_names, read_slots
from mrp_suite import config
from mrp_suite.config import Section, Settings
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.text.aligner import Aligner
from mrp_suite.text.alignment_state import AlignmentState, Concept
from mrp_suite.text.projector import ParallelExample, Projection, Projector, copy_graph_to_translation
from mrp_suite.text.word_aligner import Link, WordAligner, WordAlignment, select_links

# The stage names, which are the keys of `Projection.coverage`.
SLOTS, DIRECT, PROJECTION, INTERSECTION, MAXIMUM = "slots", "direct", "projection", "intersection", "maximum"
#: The coverage key of the nodes that no stage aligned, which inherit a neighbor's token.
BORROWED = "borrowed"


class ProjectorSettings(Settings, frozen=True):
    """The settings of the built-in projectors."""

    #: Aligns the graphs to their source sentences.
    aligner: Section | str = "combined"
    #: Aligns the source sentences to the translations.
    word_aligner: Section | str = "iterated"
    #: The slot files of the source sentences and of the translations, if translations localize names.
    slots: tuple[str, str] | None = None


class StagedProjector(Projector):
    """A projector that runs the `stages` of its subclass in order."""

    settings_type = ProjectorSettings
    settings: ProjectorSettings
    stages: ClassVar[tuple[str, ...]]

    def __init__(self, settings: ProjectorSettings) -> None:
        super().__init__(settings)
        self.aligner: Aligner = config.build("aligner", settings.aligner)
        self.reads_given_alignments = self.aligner.reads_given_alignments
        config.resolve_plugin("word_aligner", settings.word_aligner)  # validate early, but load on demand

    def project(self, corpus: Sequence[ParallelExample]) -> Projection:
        """Return the projected graphs and the fraction of nodes that each stage aligned."""
        states = self._build_target_states(corpus)
        concept_stages = _record_stage(states, SLOTS, {})
        if set(self.stages) != {DIRECT}:
            corpus_head_indices = self._align_sources(corpus, states)
            word_alignments = self._align_words(corpus)
        for stage in self.stages:
            if stage == DIRECT:
                CombinedAligner(EmSettings()).align_concepts(states)
            else:
                for head_indices, (links, scores) in zip(corpus_head_indices, word_alignments, strict=True):
                    if stage != PROJECTION:
                        links = select_links(scores, "intersection" if stage == INTERSECTION else "maximum")
                    _project_alignments(head_indices, links, scores)
            concept_stages = _record_stage(states, stage, concept_stages)
        # A node that inherits from a fallback concept, as an entity from its name, counts for that stage.
        node_counts = Counter(
            concept_stages.get(node.find_aligned_concept() or node, BORROWED)
            for state in states
            for node in state.nodes.values()
        )
        stages = [SLOTS] * bool(self.settings.slots) + [*self.stages, BORROWED]
        coverage = {stage: node_counts[stage] / max(node_counts.total(), 1) for stage in stages}
        return Projection(complete_alignments(states), coverage)

    def _build_target_states(self, corpus: Sequence[ParallelExample]) -> list[AlignmentState]:
        """Return a state for each translation, in which only the localized names are aligned."""
        graphs = [copy_graph_to_translation(example.graph, example.translation) for example in corpus]
        sentences = [example.translation.tokens for example in corpus]
        if self.settings.slots:
            source_slots, target_slots = (read_slots(resolve_data_path(path)) for path in self.settings.slots)
            localize_names(graphs, sentences, source_slots, target_slots)
        states = build_states(graphs, sentences)
        for state in states:
            state.initialize_from_anchors()
        return states

    def _align_sources(
        self, corpus: Sequence[ParallelExample], target_states: Sequence[AlignmentState]
    ) -> list[dict[Concept, int]]:
        sentences = [example.tokens for example in corpus]
        aligned_graphs = self.aligner.align([example.graph for example in corpus], sentences)
        source_states = build_states(aligned_graphs, sentences)
        return [_get_source_head_indices(*pair) for pair in zip(source_states, target_states, strict=True)]

    def _align_words(self, corpus: Sequence[ParallelExample]) -> list[WordAlignment]:
        word_aligner: WordAligner = config.build("word_aligner", self.settings.word_aligner)
        pairs = [
            ([token.form for token in tokens], [token.form for token in translation.tokens])
            for _, tokens, translation in corpus
        ]
        return word_aligner.align(pairs)


class DirectProjector(StagedProjector):
    """Aligns the graph directly to the translation by rules and EM (baseline II of Sheth et al.)."""

    stages = (DIRECT,)


class PlainProjector(StagedProjector):
    """Aligns each concept to the target word that is linked to its source word (equation 4)."""

    stages = (PROJECTION,)


class DirectFirstProjector(StagedProjector):
    """Applies rules and EM, then projects the remaining concepts (equation 3)."""

    stages = (DIRECT, PROJECTION)


class IntersectionFirstProjector(StagedProjector):
    """Projects along `intersection` links, applies rules and EM, then uses `maximum` links (equation 5)."""

    stages = (INTERSECTION, DIRECT, MAXIMUM)


def _record_stage(
    states: Sequence[AlignmentState], stage: str, concept_stages: dict[Concept, str]
) -> dict[Concept, str]:
    """Return `concept_stages` extended with `stage` for each newly aligned concept."""
    return {concept: stage for state in states for concept in state if concept.token_indices} | concept_stages


def _get_source_head_indices(source: AlignmentState, target: AlignmentState) -> dict[Concept, int]:
    """Map the concepts of `target` to their head token indices in the anchored graph of `source`.

    A concept that has the token of a fallback concept is omitted, so that it also inherits it in `target`.
    """
    source.initialize_from_anchors()
    target_to_source = {target.nodes[node_id]: concept for node_id, concept in source.nodes.items()}
    for node_id, constants in source.constants.items():
        target_constants = target.constants[node_id]
        # The constants of a localized name differ, and are not projected.
        if [constant.label for constant in constants] == [constant.label for constant in target_constants]:
            target_to_source.update(zip(target_constants, constants, strict=True))
    return {
        target_concept: concept.token_indices[0]
        for target_concept, concept in target_to_source.items()
        if concept.token_indices
        and not any(concept.token_indices[0] in other.token_indices for other in concept.fallback_concepts)
    }


def _project_alignments(
    source_head_indices: Mapping[Concept, int], links: Sequence[Link], scores: np.ndarray
) -> None:
    """Align each unaligned concept to the highest-scoring target word linked to its source head token."""
    source_to_target = dict(sorted(links, key=scores.__getitem__))
    for concept, source_index in source_head_indices.items():
        if not concept.token_indices and source_index in source_to_target:
            concept.token_indices = [source_to_target[source_index]]
