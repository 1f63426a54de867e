"""The base class of word aligners, which link the words of a sentence to those of its translation."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from mrp_suite.config import Settings

#: The source words and the target words.
type SentencePair = tuple[Sequence[str], Sequence[str]]
#: A source word index and a target word index.
type Link = tuple[int, int]
# Not a `type` statement, so that `typing.get_args` returns the values.
Direction = Literal["forward", "backward", "intersection", "maximum"]


class WordAlignment(NamedTuple):
    """The alignment of one sentence pair."""

    #: The predicted links, sorted.
    links: list[Link]
    #: Shape `(source_length, target_length)`. A higher score means a more likely link.
    scores: np.ndarray


def select_links(scores: np.ndarray, direction: Direction) -> list[Link]:
    """Return the sorted links of equations 1, 2, 6 and 7 of Sheth et al. (2021).

    Args:
        scores: Shape `(source_length, target_length)`.
        direction: `forward` takes the argmax for each source word, `backward` the argmax for each target
            word, and `intersection` the links in both. `maximum` takes, for each source word, the
            highest-scoring of its forward and backward links.
    """
    if not scores.size:
        return []
    forward = set(enumerate(scores.argmax(1).tolist()))
    backward = {(source, target) for target, source in enumerate(scores.argmax(0).tolist())}
    if direction == "maximum":
        return select_best_link_per_source(forward | backward, scores)
    return sorted({"forward": forward, "backward": backward, "intersection": forward & backward}[direction])


def select_best_link_per_source(links: Iterable[Link], scores: np.ndarray) -> list[Link]:
    """Return the highest-scoring link of each source word, sorted. Ties go to the lowest target index."""
    return sorted(dict(sorted(links, key=lambda link: (scores[link], -link[1]))).items())


class WordAligner(ABC):
    """Aligns the words of sentence pairs."""

    settings_type: ClassVar[type[Settings]] = Settings

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def align(self, pairs: Sequence[SentencePair]) -> list[WordAlignment]:
        """Return an alignment for each pair. Either side may be empty. The aligner may train on `pairs`."""

    def stream(self, pairs: Iterable[SentencePair]) -> Iterator[WordAlignment]:
        """Yield the results of `align`. An aligner that does not train can override it to bound memory."""
        yield from self.align(list(pairs))
