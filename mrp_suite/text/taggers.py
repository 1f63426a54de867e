"""Taggers, which predict lemmas, tags and dependencies for tokenized text with a user-supplied model."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

lazy import spacy
lazy from spacy.tokens import Doc

from mrp_suite.errors import ModelError, UsageError
from mrp_suite.text.legacy_checkpoints import accept_legacy_checkpoints
from mrp_suite.text.tokenizer_spec import list_library_codes
from mrp_suite.utils.languages import get_language_subtag

type Sentences = Sequence[Sequence[str]]


class Analysis(NamedTuple):
    """A tagger's output for one token. A field that the model does not predict is None."""

    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    #: In CoNLL-U notation: `Case=Nom|Number=Sing`.
    feats: str | None = None
    #: The 1-based index of the head token, or 0 for the root.
    head: int | None = None
    deprel: str | None = None


class Tagger:
    """The base class of taggers.

    Args:
        model: The path or name of the model. A subclass loads it in its constructor.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, model: str) -> None:
        self.model = model

    def tag(self, sentences: Sentences, language: str | None) -> list[list[Analysis]]:
        """Return one analysis for each token of each sentence. No sentence is empty."""
        raise NotImplementedError


class UdpipeTagger(Tagger):
    """Tags with UDPipe 1. `model` is a `.udpipe` file."""

    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._udpipe = _import_extra("ufal.udpipe", "udpipe")
        self._model = self._udpipe.Model.load(model)
        if not self._model:
            raise ModelError(f"{model} is not a UDPipe model file")

    def tag(self, sentences: Sentences, language: str | None) -> list[list[Analysis]]:
        """Tag and, if the model has a parser, parse. `language` is ignored."""
        return [self._tag_sentence(words) for words in sentences]

    def _tag_sentence(self, words: Sequence[str]) -> list[Analysis]:
        sentence, error = self._udpipe.Sentence(), self._udpipe.ProcessingError()
        for word in words:
            sentence.addWord(word)
        if not self._model.tag(sentence, self._model.DEFAULT, error):
            raise ModelError(f"{self.model} cannot tag: {error.message}")
        self._model.parse(sentence, self._model.DEFAULT, error)  # sets no heads if the model has no parser
        return [
            _build_analysis(word.lemma, word.upostag, word.xpostag, word.feats, word.head, word.deprel)
            for word in list(sentence.words)[1:]
        ]


class StanzaTagger(Tagger):
    """Tags with Stanza. `model` is the `model_dir` of `stanza.download`."""

    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._stanza = _import_extra("stanza", "stanza")
        self._pipelines: dict[str, Any] = {}
        if not Path(model, "resources.json").is_file():
            raise ModelError(f"{model} is not a directory of Stanza models: it has no resources.json")

    def tag(self, sentences: Sentences, language: str | None) -> list[list[Analysis]]:
        """Run the `pos`, `lemma` and `depparse` models that exist for `language`, which is required."""
        if not language:
            raise UsageError("the Stanza tagger requires a language (--language)")
        with accept_legacy_checkpoints():
            document = self._load_pipeline(get_language_subtag(language))(
                [list(words) for words in sentences]
            )
        return [
            [
                _build_analysis(word.lemma, word.upos, word.xpos, word.feats, word.head, word.deprel)
                for word in sentence.words
            ]
            for sentence in document.sentences
        ]

    def _load_pipeline(self, subtag: str) -> Any:
        if subtag not in self._pipelines:
            names = ["zh-hans" if name == "zh" else name for name in list_library_codes(subtag)]
            candidates = [Path(self.model, name) for name in names]
            directory = next(filter(Path.is_dir, candidates), candidates[0])
            if not (directory / "pos").is_dir():
                raise ModelError(f"there is no Stanza tagger for {subtag!r} in {directory / 'pos'}")
            processors = [
                "tokenize",
                *(name for name in ("pos", "lemma", "depparse") if (directory / name).is_dir()),
            ]
            try:
                self._pipelines[subtag] = self._stanza.Pipeline(
                    directory.name,
                    dir=self.model,
                    processors=",".join(processors),
                    tokenize_pretokenized=True,
                    download_method=None,
                    logging_level="ERROR",
                )
            except Exception as error:  # Stanza has no base class for its errors
                raise ModelError(f"cannot load the Stanza models in {directory}: {error}") from error
        return self._pipelines[subtag]


class SpacyTagger(Tagger):
    """Tags with spaCy. `model` is an installed pipeline such as `en_core_web_sm`, or a directory."""

    def __init__(self, model: str) -> None:
        super().__init__(model)
        try:
            self._pipeline = spacy.load(model)
        except (OSError, ValueError, ImportError, AttributeError) as error:
            raise ModelError(f"cannot load the spaCy pipeline {model}: {error}") from error

    def tag(self, sentences: Sentences, language: str | None) -> list[list[Analysis]]:
        """Run the pipeline on pretokenized documents. `language` is ignored."""
        # Preset sentence starts force the parser to build one tree for each sentence.
        documents = (
            Doc(self._pipeline.vocab, list(words), sent_starts=[index == 0 for index in range(len(words))])
            for words in sentences
        )
        return [
            [self._convert_token(token) for token in document] for document in self._pipeline.pipe(documents)
        ]

    @staticmethod
    def _convert_token(token: Any) -> Analysis:
        head = 0 if token.head == token else token.head.i + 1
        return _build_analysis(token.lemma_, token.pos_, token.tag_, str(token.morph), head, token.dep_)


def _build_analysis(lemma: Any, upos: Any, xpos: Any, feats: Any, head: int | None, deprel: Any) -> Analysis:
    """Build an analysis, mapping the libraries' missing values (the empty string and `_`) to None."""
    lemma, upos, xpos, feats, deprel = (
        None if value in ("", "_") else value for value in (lemma, upos, xpos, feats, deprel)
    )
    return Analysis(lemma, upos, xpos, feats, head if deprel else None, deprel)


def _import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UsageError(f"this tagger requires {module}: pip install 'mrp-suite[{extra}]'") from error
