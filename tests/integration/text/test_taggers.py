"""Each tagger runs on a tiny model, trained here on three model-labelled sentences."""

import json

import pytest
lazy import spacy
lazy from spacy.training import Example
lazy from spacy.training.converters import conllu_to_docs

from mrp_suite import registry
from mrp_suite.errors import ModelError
from mrp_suite.formats import read
from mrp_suite.graph import Graph
from mrp_suite.text.companion import Companion

TREEBANK = """\
1 Geese goose NOUN NNS Number=Plur 2 nsubj _ _
2 flew fly VERB VBD Tense=Past 0 root _ _
3 . . PUNCT . _ 2 punct _ _

1 Owls owl NOUN NNS Number=Plur 2 nsubj _ _
2 saw see VERB VBD Tense=Past 0 root _ _
3 mice mouse NOUN NNS Number=Plur 2 obj _ _
4 . . PUNCT . _ 2 punct _ _

1 The the DET DT _ 2 det _ _
2 mice mouse NOUN NNS Number=Plur 3 nsubj _ _
3 ran run VERB VBD Tense=Past 0 root _ _

""".replace(" ", "\t")


def train_udpipe(directory):
    udpipe = pytest.importorskip("ufal.udpipe")
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(TREEBANK * 10)
    while reader.nextSentence(sentence := udpipe.Sentence(), udpipe.ProcessingError()):
        sentences.append(sentence)
    options = "none", "iterations=3", "iterations=30;hidden_layer=20"
    model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
    (directory / "tiny.udpipe").write_bytes(model)
    return directory / "tiny.udpipe"


def train_spacy(directory):
    spacy.util.fix_random_seed(0)
    pipeline = spacy.blank("en")
    pipeline.add_pipe("tagger")
    pipeline.add_pipe("morphologizer")
    pipeline.add_pipe("parser", config={"min_action_freq": 1})
    examples = [
        Example(spacy.tokens.Doc(pipeline.vocab, [token.text for token in gold]), gold)
        for gold in conllu_to_docs(TREEBANK, n_sents=1, no_print=True)
    ]
    optimizer = pipeline.initialize(lambda: examples)
    for _ in range(25):
        pipeline.update(examples, sgd=optimizer)
    pipeline.to_disk(directory / "tiny")
    return directory / "tiny"


def train_stanza(directory):
    stanza_tagger = pytest.importorskip("stanza.models.tagger")

    (treebank := directory / "train.conllu").write_text(TREEBANK)
    settings = {
        "train_file": treebank,
        "eval_file": treebank,
        "save_dir": directory / "en" / "pos",
        "save_name": "tiny.pt",
        "lang": "en",
        "shorthand": "en_tiny",
        "word_cutoff": 0,
        "max_steps": 60,
        "eval_interval": 20,
        "lr": 0.02,
        "device": "cpu",
        **dict.fromkeys(["dropout", "word_dropout", "augment_nopunct"], 0),
        **dict.fromkeys(["hidden_dim", "deep_biaff_hidden_dim", "composite_deep_biaff_hidden_dim"], 16),
    }
    stanza_tagger.main(
        [f"--{name}={value}" for name, value in settings.items()] + ["--no_pretrain", "--no_char"]
    )
    processors = {"tokenize": "tiny", "pos": "tiny"}
    english = {
        "lang_name": "English",
        "packages": {"default": processors},
        **{processor: {"tiny": {}} for processor in processors},
    }
    (directory / "resources.json").write_text(json.dumps({"en": english}))
    return directory


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "train", "has_parser"),
    [("udpipe", train_udpipe, True), ("spacy", train_spacy, True), ("stanza", train_stanza, False)],
)
def test_trained_tagger_annotates_builtin_tokens(mrp, tmp_path, name, train, has_parser):
    model, output = train(tmp_path), tmp_path / "out.conllu"
    arguments = "--from", "text", "--language", "eng", "--tagger", name, "--model", model, "-o", output
    mrp("companion", "-", *arguments, input="Owls saw mice.\nGeese flew.\n")
    tokens = Companion.load(output).get_tokens(Graph("1", input="Owls saw mice."))
    assert [(token.form, token.upos, token.xpos) for token in tokens] == [
        ("Owls", "NOUN", "NNS"),
        ("saw", "VERB", "VBD"),
        ("mice", "NOUN", "NNS"),
        (".", "PUNCT", "."),
    ]
    assert tokens[2].lemma == "mouse"
    geese = list(read(output))[1]
    assert geese.nodes[1].get("Tense") == "Past"
    tree = geese.tops, [(edge.source, edge.target, edge.label) for edge in geese.edges]
    assert tree == (([2], [(2, 1, "nsubj"), (2, 3, "punct")]) if has_parser else ([], []))


@pytest.mark.parametrize(
    ("name", "package"), [("udpipe", "ufal.udpipe"), ("spacy", "spacy"), ("stanza", "stanza")]
)
def test_invalid_model_path_is_reported(tmp_path, name, package):
    pytest.importorskip(package)
    with pytest.raises(ModelError, match="nothing-here"):
        registry.load("tagger", name)(str(tmp_path / "nothing-here"))
