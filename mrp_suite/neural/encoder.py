"""The encoder plugin contract: from tokens to contextual word vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from torch import Tensor, nn

from mrp_suite.config import Section, Settings
from mrp_suite.graph import Token


class Encoder(nn.Module, ABC):
    """The base class of encoders.

    An encoder is constructed as `cls(settings, directory)`. For a saved model, `directory` contains the files
    that `export` wrote; before training it is None.

    Attributes:
        layers: The number of vectors for each token, which the model combines with a scalar mix.
        width: The size of each vector.
        trainable: If true, the encoder is fine-tuned and saved with the model; else its vectors are cached.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    layers: int
    width: int
    trainable = False

    @abstractmethod
    def forward(self, sentences: Sequence[Sequence[Token]]) -> list[Tensor]:
        """Return (tokens, layers, width) for each sentence. No sentence is empty."""

    @abstractmethod
    def identity(self) -> str:
        """Return a cache key that changes whenever the vectors for the same tokens would."""

    def can_start_from(self, other: Encoder) -> bool:
        """Return whether weights trained on the vectors of `other` can be used with this encoder."""
        return self.identity() == other.identity()

    def export(self, directory: Path) -> Section:
        """Save in `directory` the files that cannot be downloaded later.

        Returns:
            The settings to override when the saved model is loaded.
        """
        return {}

    def release(self) -> None:
        """Free memory that can be reloaded. Called when the vectors of all training data are cached."""


def get_forms_with_whitespace(tokens: Sequence[Token]) -> list[str]:
    """Return each token's form with its leading space. An encoder's vectors depend on nothing else.

    Punctuation stays attached as in the text. Adjacent alphanumeric tokens always get a space, so that they
    share no subword.
    """
    forms = [tokens[0].form]
    for previous, token in pairwise(tokens):
        has_space = previous.end < token.start or (previous.form[-1:].isalnum() and token.form[:1].isalnum())
        forms.append(f" {token.form}" if has_space else token.form)
    return forms
