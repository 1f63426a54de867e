"""Sentences that keep their document, the spaCy component, and the default format on a terminal."""

import pickle

import pytest
import spacy
from click import testing
from spacy.tokens import Doc, DocBin

import mrp_suite
from mrp_suite.errors import DataError
from mrp_suite.inference.engine import InferenceEngine
from mrp_suite.text.documents import Origin


@pytest.fixture(scope="module")
def nlp(quick_model):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("mrp", config={"model": str(quick_model)})
    return pipeline


@pytest.fixture
def chunks(monkeypatch):
    """The chunks of requests that the engine receives."""
    recorded_chunks, predict_chunk = [], InferenceEngine.predict_chunk

    def record_chunk(engine, chunk):
        recorded_chunks.append(chunk)
        return predict_chunk(engine, chunk)

    monkeypatch.setattr(InferenceEngine, "predict_chunk", record_chunk)
    return recorded_chunks


def get_origin(graph):
    return tuple(graph.extra[key] for key in Origin._fields)


def test_split_sentences_keep_their_file_and_offsets(mrp, quick_model, tmp_path):
    (tmp_path / "a.txt").write_text("Owls hoot. Mice\n  hide.")
    (tmp_path / "b.txt").write_text("\nCats nap.")
    graphs = mrp_suite.loads(mrp("predict", quick_model, tmp_path, "--split-sentences").stdout)
    first, second = str(tmp_path / "a.txt"), str(tmp_path / "b.txt")
    expected = [(first, 0, 10), (first, 11, 23), (second, 1, 10)]
    assert list(map(get_origin, graphs[::2])) == list(map(get_origin, graphs[1::2])) == expected


def test_parse_keeps_the_tokens_and_sentences_of_a_doc(nlp, chunks):
    words, starts = [" ", "New York", "isn't", "\n", "big", "Yes", "\n"], [True, *[False] * 4, True, True]
    doc = Doc(nlp.vocab, words, sent_starts=starts)
    graphs = nlp.get_pipe("mrp").predictor.parse(doc, frameworks=["ucca"])
    forms = [[token.form for token in request.sentence.tokens] for request in chunks[0]]
    assert forms == [["New York", "isn't", "big"], ["Yes"]]
    assert [doc.text[slice(*get_origin(graph)[1:])] for graph in graphs] == [graph.input for graph in graphs]


def test_component_batches_documents(nlp, chunks):
    docs = list(nlp.pipe(["  Owls hoot.\n\nMice hide.", "", " ", "Cats nap."]))
    assert list(map(len, chunks)) == [3]
    assert [len(doc._.mrp) for doc in docs] == [4, 0, 0, 2]
    assert docs[3]._.mrp == nlp("Cats nap.")._.mrp
    for token in docs[0]:
        graph, nodes = token.sent._.mrp["ucca"], token._.mrp["ucca"]
        assert all(token.text in "".join(graph.get_words(node)) for node in nodes if not token.is_space)
    assert docs[0][1]._.mrp["ucca"]


def test_graphs_and_pipeline_are_serializable(nlp, tmp_path):
    doc = nlp("Owls hoot. Mice hide.")
    [restored] = DocBin().from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert restored._.mrp == doc._.mrp != []
    assert Doc.from_docs([doc, doc])._.mrp == 2 * doc._.mrp
    nlp.to_disk(tmp_path)
    assert (
        spacy.load(tmp_path)(doc.text)._.mrp == pickle.loads(pickle.dumps(nlp))(doc.text)._.mrp == doc._.mrp
    )


def test_doc_in_another_language_is_rejected(nlp):
    predictor, doc = nlp.get_pipe("mrp").predictor, spacy.blank("de")("Eulen rufen.")
    with pytest.raises(DataError, match="deu"):
        predictor.parse(doc)
    assert predictor.parse(doc, language="eng")[0].language == "eng"


def test_predict_prints_trees_on_a_terminal(mrp, quick_model, monkeypatch):
    arguments = "predict", quick_model, "--text", "Owls hoot."
    assert mrp(*arguments).stdout.startswith('{"id"')
    monkeypatch.setattr(testing._NamedTextIOWrapper, "isatty", lambda self: self.name == "<stdout>")
    assert mrp(*arguments).stdout.startswith("# ::id 1\n# ::snt Owls hoot.\n")
    assert mrp(*arguments, "--to", "mrp").stdout.startswith('{"id"')
