"""Machine translation with a Hugging Face sequence-to-sequence model."""

import logging
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers

from mrp_suite.crosslingual.language_codes import find_language_code
from mrp_suite.encoders.pretrained import PretrainedLoader, get_position_count
from mrp_suite.errors import UsageError
from mrp_suite.runtime.batching import batch_by_token_count
from mrp_suite.runtime.devices import choose_device, translate_oom_error
from mrp_suite.utils.languages import is_same_language

SUBWORDS_PER_BATCH = 1024
# Generation stops at `ratio * input_length + offset` subwords, because longer outputs are repetition loops.
_MAX_LENGTH_RATIO, _MAX_LENGTH_OFFSET = 3, 10

logger = logging.getLogger(__name__)


class Translator:
    """A translation model for one language pair.

    The languages are selected by T5's task prefix, by language codes (M2M-100, NLLB, mBART-50) or by Marian's
    target tag. Any other model is assumed to translate only from `source` to `target`.

    Args:
        name: A Hugging Face Hub name, or a directory.
        source: The source language.
        target: The target language.

    Raises:
        ModelError: The model cannot be loaded.
        UsageError: The model does not support the language pair.
    """

    def __init__(self, name: str, source: str, target: str) -> None:
        loader = PretrainedLoader(name, name, None, role="translation model")
        with warnings.catch_warnings():
            # Marian's tokenizer recommends this package, but does not use it to encode or decode.
            warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
            self.tokenizer = loader.load_tokenizer()
        self.model = loader.load_model(transformers.AutoModelForSeq2SeqLM, for_generation=True)
        self.model.to(choose_device()).eval()
        self.prefix, self.generation_options = "", dict[str, Any]()
        if (task_prefix := _get_task_prefix(self.model.config, name, source, target)) is not None:
            self.prefix = task_prefix
        elif hasattr(self.tokenizer, "src_lang"):
            code_to_id = getattr(self.tokenizer, "lang_code_to_id", None) or self.tokenizer.get_added_vocab()
            self.tokenizer.src_lang = find_language_code(source, code_to_id, name)
            target_code = find_language_code(target, code_to_id, name)
            self.generation_options["forced_bos_token_id"] = code_to_id[target_code]
        elif self.model.config.model_type == "marian":
            self.prefix = _get_marian_prefix(self.tokenizer, name, source, target)

    @translate_oom_error("choose a smaller translation model, or hide the GPU with CUDA_VISIBLE_DEVICES=")
    @torch.inference_mode()
    def translate(self, texts: Sequence[str], advance: Callable[[int], None] = lambda _: None) -> list[str]:
        """Translate `texts`. A text that is blank or exceeds the model's length limit yields "".

        Args:
            texts: The source sentences.
            advance: A progress callback, which receives the size of each finished batch.
        """
        input_ids = self.tokenizer([self.prefix + text for text in texts], verbose=False)["input_ids"]
        lengths = list(map(len, input_ids))
        limit = int(min(self.tokenizer.model_max_length, get_position_count(self.model.config)))
        if overlong_count := sum(length > limit for length in lengths):
            logger.warning(f"{overlong_count} sentence(s) exceed the model's limit of {limit} subwords.")
        indices = [index for index, text in enumerate(texts) if text.strip() and lengths[index] <= limit]
        translations = [""] * len(texts)
        for batch in batch_by_token_count(
            lengths, SUBWORDS_PER_BATCH, sorted(indices, key=lengths.__getitem__)
        ):
            inputs = self.tokenizer.pad(
                {"input_ids": [input_ids[index] for index in batch]}, return_tensors="pt"
            )
            max_length = min(_MAX_LENGTH_RATIO * lengths[batch[-1]] + _MAX_LENGTH_OFFSET, limit)
            outputs = self.model.generate(
                **inputs.to(self.model.device),
                max_length=max_length,
                do_sample=False,
                **self.generation_options,
            )
            for index, output_ids in zip(batch, outputs, strict=True):
                text = self.tokenizer.decode(output_ids, skip_special_tokens=True)
                translations[index] = " ".join(text.split())
            advance(len(batch))
        return translations


def _get_task_prefix(model_config: Any, name: str, source: str, target: str) -> str | None:
    """Return the T5-style prefix of the language pair, or None if the model has no translation tasks."""
    tasks = getattr(model_config, "task_specific_params", None) or {}
    prefixes = {
        tuple(task.split("_")[1::2]): parameters.get("prefix", "")
        for task, parameters in tasks.items()
        if task.startswith("translation_")
    }
    if not prefixes:
        return None
    for pair, prefix in prefixes.items():
        if all(map(is_same_language, pair, (source, target), strict=False)):
            return str(prefix)
    supported = ", ".join(" to ".join(pair) for pair in prefixes)
    raise UsageError(f"{name} translates {supported}, but not {source} to {target}")


def _get_marian_prefix(tokenizer: Any, name: str, source: str, target: str) -> str:
    """Return the target tag of a multilingual model, such as `>>deu<< `, or else the empty string."""
    tags = [token[2:-2] for token in tokenizer.get_vocab() if token.startswith(">>") and token.endswith("<<")]
    for model_language, language in ((tokenizer.source_lang, source), (tokenizer.target_lang, target)):
        # Longer names may denote a group of languages, such as `roa` or `ROMANCE`.
        if model_language and len(model_language) == 2:
            try:
                find_language_code(language, [model_language], name)
            except UsageError as error:
                supported = f"{tokenizer.source_lang} to {tokenizer.target_lang}"
                raise UsageError(f"{name} translates {supported}, but not {source} to {target}") from error
    return f">>{find_language_code(target, tags, name)}<< " if tags else ""
