import numpy as np
import pytest

import mrp_suite
from mrp_alignment.projection.slots import Slot, find_localized_name, localize_names, read_slots
from mrp_suite import Edge, Graph, Node, config, registry
from mrp_suite.crosslingual.parallel import filter_valid_graphs, pair_with_translations
from mrp_suite.errors import DataError
from mrp_suite.graph.repair import mark_repaired
from mrp_suite.text.glossary import apply_glossary, learn_glosses
from mrp_suite.text.sentences import build_sentence
from mrp_suite.text.tokenizer import tokenize
from mrp_suite.text.word_aligner import WordAligner, WordAlignment, select_links
from support.crosslingual import GERMAN_TRANSLATIONS, write_english_corpus

# The forward link of `ball` is the article, whose backward link is `a`. `chased` has no mutual link.
SCORES = {
    ("dog", "Hund"): 0.9, ("chased", "jagte"): 0.5, ("The", "jagte"): 0.6, ("ball", "einen"): 0.4,
    ("a", "einen"): 0.8, (".", "."): 1, (".", "Ball"): 0.3, ("The", "Der"): 0.9,
}  # fmt: skip


class LookupTableAligner(WordAligner):
    def align(self, pairs):
        scores = [
            np.array(
                [
                    [SCORES.get((source_word, target_word), 0) for target_word in target]
                    for source_word in source
                ]
            )
            for source, target in pairs
        ]
        return [WordAlignment(select_links(matrix, "forward"), matrix) for matrix in scores]


@pytest.fixture(scope="module")
def english_directory(tmp_path_factory):
    return write_english_corpus(tmp_path_factory.mktemp("english"))


@pytest.fixture(autouse=True)
def _register_table_aligner(monkeypatch):
    monkeypatch.setitem(registry._registered_plugins["word_aligner"], "table", LookupTableAligner)


def get_anchored_words(graph):
    return {
        node.label: " ".join(graph.input[anchor.start : anchor.end] for anchor in node.anchors)
        for node in graph.nodes
    }


@pytest.mark.parametrize(
    ("name", "expected_token", "node_counts"),
    [
        ("plain", "einen", {"projection": 3, "borrowed": 0}),
        ("direct-first", "Ball", {"direct": 1, "projection": 2, "borrowed": 0}),
        ("intersection-first", "Ball", {"intersection": 1, "direct": 1, "maximum": 1, "borrowed": 0}),
    ],
)
def test_each_stage_aligns_remaining_concepts(
    english_directory, monkeypatch, name, expected_token, node_counts
):
    # EM is uninformative on one sentence.
    monkeypatch.setattr("mrp_alignment.concepts.em.align_by_em", lambda *_: None)
    [graph] = [graph for graph in mrp_suite.read(english_directory / "train.mrp") if graph.id == "train-04"]
    corpus = pair_with_translations([graph], {"train-04": "Der Hund jagte einen Ball."}, "deu")
    [projected], coverage = config.build("projector", {"type": name, "word_aligner": "table"}).project(corpus)
    assert get_anchored_words(projected) == {"chase-01": "jagte", "dog": "Hund", "ball": expected_token}
    assert {stage: round(3 * fraction) for stage, fraction in coverage.items()} == node_counts
    assert (projected.language, projected.edges) == ("deu", graph.edges)


@pytest.mark.parametrize("name", registry.list_names("projector"))
def test_projection_preserves_graphs_and_aligns_every_node(mrp, english_directory, tmp_path, name):
    arguments = ("--language", "de", "--projector", name, "--word-aligner", "fast-align")
    result = mrp(
        "project",
        english_directory / "train.mrp",
        GERMAN_TRANSLATIONS,
        *arguments,
        "-o",
        tmp_path / "out.mrp",
    )
    assert "Projected 12 graphs. Nodes by stage:" in result.stderr
    for source, graph in zip(
        *map(mrp_suite.read, (english_directory / "train.mrp", tmp_path / "out.mrp")), strict=True
    ):
        assert [(node.label, node.values) for node in graph.nodes] == [
            (node.label, node.values) for node in source.nodes
        ]
        assert graph.language == "deu" and all(node.anchors for node in graph.nodes)


@pytest.mark.parametrize(
    ("language", "text", "slot_text", "parts"),
    [
        ("deu", "Wir besuchten Bad Homburg.", "Wir besuchten [place : bad homburg]", ["Bad", "Homburg"]),
        ("zho", "我们参观了北京。", "我们参观了 [place : 北京] 。", ["北京"]),
        ("deu", "Wir besuchten New York.", "Wir besuchten [place : New York]", ["New", "York"]),
    ],
)
def test_slots_localize_names(mrp, english_directory, tmp_path, language, text, slot_text, parts):
    for name, line in {"text": text, "source": "We visited [place : New York]", "target": slot_text}.items():
        (tmp_path / f"{name}.tsv").write_text(f"train-07\t{line}\n", encoding="utf-8")
    options = (
        "--language",
        language,
        "--projector",
        "direct",
        "--slots",
        tmp_path / "source.tsv",
        tmp_path / "target.tsv",
    )
    mrp(
        "project",
        english_directory / "train.mrp",
        tmp_path / "text.tsv",
        *options,
        "-o",
        tmp_path / "out.mrp",
    )
    [graph] = mrp_suite.read(tmp_path / "out.mrp")
    assert [node.values for node in graph.nodes if node.label == "name"] == [parts]
    assert (
        get_anchored_words(graph)["name"] == " ".join(parts) and get_anchored_words(graph)["city"] == parts[0]
    )


def test_slot_syntax_variants_are_read(tmp_path):
    (tmp_path / "slots.tsv").write_text("7\t[date:heute] [sic] 在 [place：北京]\n", encoding="utf-8")
    assert read_slots(tmp_path / "slots.tsv") == {"7": [Slot("date", "heute"), Slot("place", "北京")]}
    (tmp_path / "slots.tsv").write_text("7\tvon [place : Bonn nach [place : Ulm]\n")
    with pytest.raises(DataError, match="sentence 7 has a slot that is empty or not closed"):
        read_slots(tmp_path / "slots.tsv")


def test_id_missing_from_slot_file_is_reported(caplog):
    graph = Graph("2995", input="Köln", nodes=[Node(0, "name", ["op1"], ["Boston"])])
    source, target = {"2995": [Slot("place", "Boston")]}, {"2,995": [Slot("place", "Köln")]}
    localize_names([graph], [tokenize("Köln", "deu")], source, target)
    assert graph.nodes[0].values == ["Boston"]
    assert "no line for 1 graph(s), such as 2995" in caplog.text


def test_slots_are_paired_by_type_and_index():
    source = [Slot("currency", "us dollar"), Slot("date", "today"), Slot("currency", "the old euro coin")]
    target = [Slot("date", "heute"), Slot("currency", "franken"), Slot("currency", "yen")]
    localized_names = [
        find_localized_name(name, source, target) for name in ("US dollar", "old euro", "euro", "peso")
    ]
    assert localized_names == ["franken", "yen", None, None]


def test_missing_and_empty_translations_are_reported(mrp, english_directory, tmp_path):
    (tmp_path / "deu.tsv").write_text("dev-01\tDas Mädchen.\ndev-02\t \ndev-04\tIm Park.\n", encoding="utf-8")
    result = mrp(
        "project",
        english_directory / "dev.mrp",
        tmp_path / "deu.tsv",
        "--language",
        "deu",
        "--projector",
        "direct",
    )
    assert "1 graph(s) with no translation into deu: dev-03" in result.stderr
    assert "1 graph(s) with an empty translation into deu: dev-02" in result.stderr
    assert len(result.stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Das Mädchen.\n", "expected an id, a tab"),
        ("7\tDas Mädchen.\n", "such as 'dev-01'"),
        ("dev-01\t\n", "empty"),
    ],
)
def test_invalid_translation_file_is_rejected(mrp, english_directory, tmp_path, content, message):
    (tmp_path / "deu.txt").write_text(content, encoding="utf-8")
    assert (
        message
        in mrp(
            "project", english_directory / "dev.mrp", tmp_path / "deu.txt", "--language", "deu", status=1
        ).stderr
    )


def test_filter_valid_graphs_drops_empty_repaired_and_invalid():
    def build_graph(id, *roles):
        nodes = [Node(node_id, "thing") for node_id in range(len(roles) + 1)]
        edges = [Edge(0, node_id, role) for node_id, role in enumerate(roles, 1)]
        return Graph(id, framework="amr", tops=[0], nodes=nodes, edges=edges)

    graphs = [
        build_graph("valid", "ARG0", "ARG1"),
        build_graph("duplicate-role", "ARG0", "ARG0"),
        build_graph("repaired"),
        Graph("empty"),
    ]
    mark_repaired(graphs[2])
    assert [graph.id for graph in filter_valid_graphs(graphs)] == ["valid"]


def test_learned_glosses_replace_lemmas():
    pair = tokenize("The dog chased", "eng"), tokenize("Der Hund jagte", "deu")
    glossary = {"deu": learn_glosses([pair], config.build("word_aligner", "table"))}
    sentence = build_sentence(Graph("1", input="Hunde jagen Gras"), "de")
    assert [token.lemma for token in apply_glossary(sentence, glossary).tokens] == ["dog", "chase", "Gras"]
    assert apply_glossary(sentence._replace(language="nld"), glossary).tokens == sentence.tokens


CITY_AMR = """# ::id b ::annotator X
# ::snt Bergen waits.
# ::tok Bergen waits .
# ::alignments 1-2|0
(w / wait-01 :ARG1 (c / city :wiki "Bergen" :name (n / name :op1 "Bergen")))
"""


def test_wiki_and_metadata_are_kept_but_not_source_tokens(mrp, tmp_path):
    (tmp_path / "in.amr").write_text(CITY_AMR)
    (tmp_path / "deu.tsv").write_text("b\tNun wartet Bergen.\n")
    options = ("--language", "deu", "--projector", "direct", "-o", tmp_path / "out.mrp")
    mrp("project", tmp_path / "in.amr", tmp_path / "deu.tsv", *options)
    [graph] = mrp_suite.read(tmp_path / "out.mrp")
    assert (graph.nodes[1].get("wiki"), graph.extra) == ("Bergen", {"penman": {"annotator": "X"}})


def test_localized_name_loses_wiki_link(tmp_path):
    (tmp_path / "in.amr").write_text(CITY_AMR)
    [graph] = mrp_suite.read(tmp_path / "in.amr")
    graph.input = "Ulm wartet."
    slots = ({"b": [Slot("place", name)]} for name in ("Bergen", "Ulm"))
    localize_names([graph], [tokenize(graph.input, "deu")], *slots)
    assert [node.values for node in graph.nodes] == [[], ["-"], ["Ulm"]]


def test_source_anchors_of_edges_are_removed():
    graph = Graph("1", 2, "amr", input="It hurt itself.", nodes=[Node(0, "hurt-01"), Node(1, "it")])
    graph.edges = [Edge(0, 1, "ARG1", anchors=[mrp_suite.Anchor(8, 14)])]
    corpus = pair_with_translations([graph], {"1": "Au."}, "deu")
    assert config.build("projector", "direct").project(corpus).graphs[0].edges == [Edge(0, 1, "ARG1")]


def test_id_with_two_sentences_is_rejected():
    with pytest.raises(DataError, match=r"the id 1 has two sentences: 'Go' and 'Stop'"):
        pair_with_translations([Graph("1", input="Go"), Graph("1", input="Stop")], {"1": "Geh"}, "deu")


@pytest.mark.slow
def test_each_graph_is_translated_from_its_language(mrp, monkeypatch):
    def translate(model, texts, source, target):
        return dict.fromkeys(texts, source)

    monkeypatch.setattr("mrp_suite.crosslingual.parallel.translate_texts", translate)
    text = "".join(f"# ::language {code}\n# ::snt Ja\n(y / yes)\n" for code in ("nld", "swe"))
    options = ("--from", "amr", "--language", "deu", "--translator", "stub", "--projector", "direct")
    output = mrp("project", "-", *options, "--to", "text", input=text).stdout
    assert output.split() == ["nld", "swe"]
