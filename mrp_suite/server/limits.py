"""The limits on the cost of a request and on the length of the queue."""

from dataclasses import dataclass

from mrp_suite.errors import UsageError


@dataclass(frozen=True)
class Limits:
    """The limits of one server.

    Attributes:
        max_body_bytes: The size of a request body.
        max_sentences: The number of sentences in a request, after sentence splitting.
        max_queue: The number of sentences in all unfinished requests.
        max_beam: The beam size that a request may set.
        batch_tokens: The default number of tokens in a batch, and the maximum that a request may set.
        body_timeout: The seconds within which a request body must arrive.

    Raises:
        UsageError: If `max_queue` is less than `max_sentences`.
    """

    max_body_bytes: int = 2**20
    max_sentences: int = 500
    max_queue: int = 2000
    max_beam: int = 8
    batch_tokens: int = 4000
    body_timeout: float = 30

    def __post_init__(self) -> None:
        if self.max_queue < self.max_sentences:
            raise UsageError(
                f"--max-queue ({self.max_queue}) must be at least --max-sentences ({self.max_sentences}), "
                "or the largest requests would never be accepted"
            )
