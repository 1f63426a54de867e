"""Loading a Hugging Face model's config, tokenizer and weights, with checks for incomplete files."""

import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import huggingface_hub
from safetensors import SafetensorError
lazy import transformers
lazy from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from mrp_suite.errors import ModelError
from mrp_suite.utils.files import attach_path_to_errors

_LOAD_ERRORS = (
    OSError,
    ValueError,
    ImportError,
    RuntimeError,
    SafetensorError,
    UnpicklingError,  # a corrupt `.bin` file
    TypeError,  # a SentencePiece tokenizer with a missing file
)
_COMMIT_PATTERN = re.compile(r"[0-9a-f]{40}")
# Word vectors do not depend on these, and many checkpoints lack them.
_UNUSED_WEIGHT_PATTERN = re.compile(r"(pooler|decoder)\.")
# Without these in the cache, Transformers silently builds a tokenizer from defaults.
_TOKENIZER_FILES = ("tokenizer_config.json", "tokenizer.json")
_DISABLE_CONVERSION_VARIABLE = "DISABLE_SAFETENSORS_CONVERSION"
_TOKENIZER_CACHE_SIZE = 2
# Excluding special tokens; a tokenizer built from defaults has at most two placeholders.
_MIN_VOCABULARY_SIZE = 5

# Keyed by repository and commit. A multilingual tokenizer takes seconds to load, and experiments reuse it.
_tokenizer_cache: dict[tuple[str, str | None], Any] = {}


def get_position_count(config: Any) -> float:
    """Return the number of position embeddings; infinity for relative positions (T5: absent, XLNet: -1)."""
    count = getattr(config, "max_position_embeddings", None) or 0
    return count if count > 0 else math.inf


@contextmanager
def suppress_logging() -> Iterator[None]:
    """Suppress Transformers' warnings, such as for unused heads, and its progress bars outside a terminal."""
    library_logging = transformers.utils.logging
    verbosity = library_logging.get_verbosity()
    hides_progress = library_logging.is_progress_bar_enabled() and not sys.stderr.isatty()
    library_logging.set_verbosity_error()
    if hides_progress:
        library_logging.disable_progress_bar()
    try:
        yield
    finally:
        library_logging.set_verbosity(verbosity)
        if hides_progress:
            library_logging.enable_progress_bar()


@contextmanager
def _disable_safetensors_conversion() -> Iterator[None]:
    """Prevent the thread with which Transformers would also download a converted copy of `.bin` weights."""
    previous_value = os.environ.get(_DISABLE_CONVERSION_VARIABLE)
    os.environ[_DISABLE_CONVERSION_VARIABLE] = "1"
    try:
        yield
    finally:
        if previous_value is None:
            os.environ.pop(_DISABLE_CONVERSION_VARIABLE, None)
        else:
            os.environ[_DISABLE_CONVERSION_VARIABLE] = previous_value


class PretrainedLoader:
    """Loads the files of one pretrained model. Every method raises `ModelError` if they are unusable.

    Args:
        name: The model's name in error messages.
        source: A directory, or a repository on the hub.
        revision: A branch, tag or commit. It is resolved to a commit once; the cached files of a commit
            load without any request.
        role: The model's function in error messages.
    """

    def __init__(self, name: str, source: str, revision: str | None, role: str = "encoder") -> None:
        self.name, self.role = name, role
        self.is_local = Path(source).expanduser().is_dir()
        self.source = str(Path(source).expanduser()) if self.is_local else source
        self.revision = revision
        if not self.is_local and not _COMMIT_PATTERN.fullmatch(revision or ""):
            with suppress_logging(), self.translate_load_errors(), self._attach_cache_path_to_errors():
                config_file = transformers.utils.hub.cached_file(source, "config.json", revision=revision)
            # The hub's cache names each snapshot directory after its commit.
            self.revision = Path(str(config_file)).parent.name

    @contextmanager
    def translate_load_errors(self) -> Iterator[None]:
        """Re-raise the errors of Transformers and the hub client as `ModelError`."""
        try:
            yield
        except (*_LOAD_ERRORS, httpx.HTTPError) as error:  # the latter for a failed download
            raise self._build_error(str(error).strip()) from error

    def load_config(self) -> Any:
        """Load the config, which must be that of a text encoder."""
        config = self._load_cache_first(partial(self._load_pretrained, transformers.AutoConfig))
        if not hasattr(config, "num_hidden_layers") or not hasattr(config, "hidden_size"):
            raise self._build_error(f"a {config.model_type} model is not a text encoder")
        return config

    def load_tokenizer(self) -> Any:
        """Load a new tokenizer, which the caller may modify."""

        def load_and_check(**options: Any) -> Any:
            tokenizer = self._load_pretrained(transformers.AutoTokenizer, **options)
            # Without its files, Transformers builds one that maps every word to the unknown token.
            if len(tokenizer) - len(tokenizer.all_special_ids) < _MIN_VOCABULARY_SIZE:
                raise self._build_error(
                    "its tokenizer has no vocabulary; save the tokenizer with the weights"
                )
            return tokenizer

        return self._load_cache_first(load_and_check, _TOKENIZER_FILES)

    def load_fast_tokenizer(self) -> Any:
        """Load a tokenizer that reports character offsets. It may be shared, and must not be modified."""
        key = (self.source, self.revision)
        tokenizer = _tokenizer_cache.pop(key) if key in _tokenizer_cache else self.load_tokenizer()
        if not tokenizer.is_fast:
            raise self._build_error("it has no fast tokenizer")
        if not self.is_local:
            _tokenizer_cache[key] = tokenizer
            for evicted_key in list(_tokenizer_cache)[:-_TOKENIZER_CACHE_SIZE]:
                del _tokenizer_cache[evicted_key]
        return tokenizer

    def load_model(self, auto_class: Any, *, for_generation: bool = False, **options: Any) -> Any:
        """Load the model with its weights.

        Args:
            auto_class: An `AutoModel` class of Transformers.
            for_generation: Whether the decoder and the generation config are required too.
            options: Passed to `from_pretrained`.

        Raises:
            ModelError: The files cannot be loaded, lack weights, or are not those of a text model.
        """
        load = partial(self._load_pretrained, auto_class, output_loading_info=True, **options)
        model, loading_info = self._load_cache_first(
            load, ["generation_config.json"] if for_generation else []
        )
        if model.main_input_name != "input_ids":
            raise self._build_error(
                f"a {model.config.model_type} model reads {model.main_input_name}, not text"
            )
        # Transformers initializes these randomly.
        missing_keys = sorted(
            key
            for key in loading_info["missing_keys"]
            if for_generation or not _UNUSED_WEIGHT_PATTERN.match(key)
        )
        if missing_keys:
            raise self._build_error(f"its files lack {len(missing_keys)} weights, such as {missing_keys[0]}")
        return model

    def _load_cache_first(self, load: Callable[..., Any], optional_files: Sequence[str] = ()) -> Any:
        """Call `load` on the cached files, and with access to the hub only if those are incomplete.

        `load` would not report that one of `optional_files` is absent, so the cache must contain each of
        them, or the hub's response that it does not exist.
        """
        if not self.is_local and all(
            huggingface_hub.try_to_load_from_cache(self.source, name, revision=self.revision)
            for name in optional_files
        ):
            with suppress(ModelError):
                return load(local_files_only=True)
        return load()

    def _load_pretrained(self, auto_class: Any, **options: Any) -> Any:
        with (
            suppress_logging(),
            self.translate_load_errors(),
            self._attach_cache_path_to_errors(),
            _disable_safetensors_conversion(),
        ):
            return auto_class.from_pretrained(
                self.source, revision=self.revision, trust_remote_code=False, **options
            )

    def _attach_cache_path_to_errors(self) -> AbstractContextManager[None]:
        if self.is_local:
            return nullcontext()
        return attach_path_to_errors(huggingface_hub.constants.HF_HUB_CACHE)

    def _build_error(self, reason: str) -> ModelError:
        return ModelError(f"cannot load the {self.role} {self.name!r}: {reason}")
