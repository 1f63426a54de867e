"""The JSON bodies of requests and responses. The OpenAPI document is generated from them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from mrp_suite.server.limits import Limits

# Both are bounded because they are the keys of caches or are quoted in error messages.
_LanguageCode = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]
_PluginName = Annotated[str, Field(max_length=100)]
# Without `fail_fast`, a list of 300,000 numbers takes seconds to reject, with an error for each.
_Tokens = Annotated[list[str], Field(fail_fast=True)]


class ParseRequest(BaseModel):
    """Sentences, and the options of `Predictor.parse` that name no file."""

    model_config = ConfigDict(
        extra="forbid", strict=True, json_schema_extra={"examples": [{"sentences": ["The kettle boiled."]}]}
    )

    sentences: list[str | _Tokens] = Field(fail_fast=True, description="Strings, or lists of tokens.")
    format: _PluginName = Field("mrp", description="`mrp` gives JSON objects; any other format, strings.")
    frameworks: list[_PluginName] = Field([], max_length=100, description="By default, all that are loaded.")
    language: _LanguageCode | None = Field(None, description="An ISO 639 code; by default, the model's.")
    split_sentences: bool = Field(False, description="Treat each string as running text.")
    alignments: bool = Field(False, description="Anchor the nodes of AMR and DRG graphs to their tokens.")
    confidence: bool = Field(False, description="Give each graph, node and edge a probability.")
    min_confidence: float = Field(0, ge=0, le=1, description="Omit the graphs with a lower confidence.")
    beam: int | None = Field(None, ge=1, description="At most `max_beam`; by default, the model's.")
    batch_tokens: int | None = Field(None, ge=1, description="At most, and by default, the server's.")


class Failure(BaseModel):
    """A graph that is empty because its sentence failed, or null because the format cannot represent it."""

    id: str = Field(description="The position of the sentence, from 1.")
    framework: str | None
    reason: str


class ParseResponse(BaseModel):
    """The graphs, by sentence and then by framework. `failures` and `warnings` are omitted if empty."""

    graphs: list[dict[str, Any] | str | None]
    failures: list[Failure] = []
    warnings: list[str] = []


class ErrorResponse(BaseModel):
    """The reason why a request was rejected."""

    detail: str


class HealthResponse(BaseModel):
    """The state of a server that accepts requests."""

    status: str = "ok"
    frameworks: dict[str, list[str]] = Field(description="The training languages of each loaded framework.")
    queued_sentences: int
    limits: Limits
