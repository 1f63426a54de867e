import io
import json

import pytest
import sentencepiece
import torch
import transformers

from mrp_suite.crosslingual.translator import Translator
from mrp_suite.errors import ModelError, UsageError
from support.crosslingual import write_english_corpus

SEQ2SEQ_SIZES = {
    "d_model": 16,
    "max_position_embeddings": 40,
    "pad_token_id": 1,
    "decoder_start_token_id": 1,
} | {
    f"{stack}_{name}": size
    for stack in ("encoder", "decoder")
    for name, size in {"layers": 1, "attention_heads": 2, "ffn_dim": 16}.items()
}


@pytest.fixture(scope="module")
def english_directory(tmp_path_factory):
    return write_english_corpus(tmp_path_factory.mktemp("english"))


@pytest.fixture(scope="module")
def tiny_t5(tiny_encoder, tmp_path_factory):
    """A randomly initialized translation model with the tiny encoder's tokenizer."""
    directory = tmp_path_factory.mktemp("t5")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder, model_max_length=40)
    tokenizer.save_pretrained(directory)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=9, **sizes)
    config.task_specific_params = {"translation_en_to_de": {"prefix": "de: "}}
    torch.manual_seed(0)
    transformers.T5ForConditionalGeneration(config).save_pretrained(directory)
    return directory


def test_empty_and_overlong_sentences_are_not_translated(tiny_t5, caplog):
    translator = Translator(str(tiny_t5), "eng", "deu")
    translations = translator.translate(["Dogs bark.", "", "long " * 20, "Hi."])
    assert translator.prefix == "de: " and [bool(text) for text in translations] == [True, False, False, True]
    assert "1 sentence(s) exceed" in caplog.text


def test_unsupported_language_pair_is_rejected(tiny_t5):
    with pytest.raises(UsageError, match="translates en to de, but not eng to spa"):
        Translator(str(tiny_t5), "eng", "spa")


def test_project_command_uses_translator(mrp, english_directory, tiny_t5):
    result = mrp(
        "project",
        english_directory / "dev.mrp",
        "--translator",
        tiny_t5,
        "--language",
        "deu",
        "--projector",
        "direct",
    )
    assert result.stdout.count('"language":"deu"') == 4 and "The girl" not in result.stdout


def save_sentencepiece_files(directory, extra_subwords=()):
    """Train a character model, and return its path and that of its vocabulary."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["Dogs bark. Hunde bellen."]),
        model_writer=model,
        model_type="char",
        minloglevel=2,
    )
    subwords = ["<s>", "<pad>", "</s>", "<unk>", *sorted(set("▁Dogsbark.Hundebellen")), *extra_subwords]
    (directory / "subwords.spm").write_bytes(model.getvalue())
    (directory / "subwords.json").write_text(
        json.dumps({subword: index for index, subword in enumerate(subwords)})
    )
    return str(directory / "subwords.spm"), str(directory / "subwords.json")


def save_seq2seq_model(directory, tokenizer, model_class):
    tokenizer.save_pretrained(directory)
    torch.manual_seed(0)
    model_class(model_class.config_class(vocab_size=300, **SEQ2SEQ_SIZES)).save_pretrained(directory)
    return str(directory)


def save_marian(directory, target_language, tags=()):
    model_file, vocabulary_file = save_sentencepiece_files(directory, tags)
    tokenizer = transformers.MarianTokenizer(
        model_file, model_file, vocabulary_file, source_lang="en", target_lang=target_language
    )
    tokenizer.save_pretrained(directory)
    torch.manual_seed(0)
    config = transformers.MarianConfig(vocab_size=len(tokenizer), **SEQ2SEQ_SIZES)
    transformers.MarianMTModel(config).save_pretrained(directory)
    return str(directory)


def record_generation(translator, monkeypatch):
    """Translate one sentence, and return the subwords of the model's input and output."""
    generate, subwords = translator.model.generate, []

    def generate_and_record(**options):
        outputs = generate(**options)
        subwords.extend(
            translator.tokenizer.convert_ids_to_tokens(ids[0].tolist())
            for ids in (options["input_ids"], outputs)
        )
        return outputs

    monkeypatch.setattr(translator.model, "generate", generate_and_record)
    assert len(translator.translate(["Dogs bark."])) == 1
    return subwords


@pytest.mark.filterwarnings("ignore:Recommended")
def test_marian_translates_only_its_language_pair(tmp_path, monkeypatch, caplog):
    model = save_marian(tmp_path, "de")
    translator = Translator(model, "eng", "deu")
    assert translator.translate(["bark " * 20]) == [""]
    assert "exceed the model's limit of 40 subwords" in caplog.text
    assert record_generation(translator, monkeypatch)[0] == [*"▁Dogs▁bark.", "</s>"]
    with pytest.raises(UsageError, match="translates en to de, but not eng to spa"):
        Translator(model, "eng", "spa")
    (tmp_path / "source.spm").unlink()
    with pytest.raises(ModelError, match="cannot load the translation model"):
        Translator(model, "eng", "deu")


@pytest.mark.filterwarnings("ignore:Recommended")
def test_multilingual_marian_gets_the_target_tag(tmp_path, monkeypatch):
    model = save_marian(tmp_path, "roa", [">>fra<<", ">>spa<<"])
    assert record_generation(Translator(model, "eng", "spa"), monkeypatch)[0][0] == ">>spa<<"
    with pytest.raises(UsageError, match="does not support the language deu"):
        Translator(model, "eng", "deu")


def test_m2m_100_gets_both_language_codes(tmp_path, monkeypatch):
    model_file, vocabulary_file = save_sentencepiece_files(tmp_path)
    tokenizer = transformers.M2M100Tokenizer(vocabulary_file, model_file)
    model = save_seq2seq_model(tmp_path, tokenizer, transformers.M2M100ForConditionalGeneration)
    inputs, outputs = record_generation(Translator(model, "deu", "nob"), monkeypatch)
    assert (inputs[0], outputs[1]) == ("__de__", "__no__")


def test_nllb_gets_both_language_codes(tmp_path, monkeypatch):
    subwords = ["<s>", "<pad>", "</s>", "<unk>", *"▁Dogsbark."]
    tokenizer = transformers.NllbTokenizer({subword: index for index, subword in enumerate(subwords)}, [])
    model = save_seq2seq_model(tmp_path, tokenizer, transformers.M2M100ForConditionalGeneration)
    inputs, outputs = record_generation(Translator(model, "deu", "prs"), monkeypatch)
    assert (inputs[0], outputs[1]) == ("deu_Latn", "prs_Arab")
