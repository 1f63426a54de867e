"""`POST /parse`: its options, formats and errors."""

import inspect
import json
from dataclasses import replace

import pytest

import mrp_suite
from mrp_suite import registry
from mrp_suite.errors import UsageError
from mrp_suite.neural.model import Model
from support.documentation import ROOT, extract_code_blocks
from support.error_injection import inject_error
from support.servers import MODEL_PATH, run_server

SENTENCES = ["The kettle boiled, and the tea was ready.", ["New York", "sleeps"], "", "Owls hoot. 🦉"]


def load_graphs(records):
    return mrp_suite.loads("\n".join(map(json.dumps, records)), "mrp")


def summarize_graphs(graphs):
    return [
        (graph.id, graph.framework, graph.input, [(node.label, node.anchors) for node in graph.nodes])
        for graph in graphs
    ]


@pytest.mark.parametrize(
    "options",
    [{}, {"frameworks": ["drg", "amr"], "alignments": True, "beam": 2, "batch_tokens": 5, "language": "en"}],
)
def test_graphs_equal_those_of_parse(client, predictor, options):
    body = client.parse_sentences(*SENTENCES, **options)
    assert list(body) == ["graphs"]
    expected_graphs = predictor.parse(SENTENCES, **options)
    assert summarize_graphs(load_graphs(body["graphs"])) == summarize_graphs(expected_graphs)


def test_schema_has_every_option_of_parse_that_names_no_file(client, predictor):
    schema = client.get("/openapi.json").json()["components"]["schemas"]["ParseRequest"]
    option_names = inspect.signature(predictor.stream).parameters.keys() - {"inputs", "companion"}
    assert schema["properties"].keys() == {"sentences", "format", *option_names}


def test_empty_request_has_no_graphs(client):
    assert client.parse_sentences() == {"graphs": []}


def test_request_of_several_jobs_keeps_its_order(client):
    sentences = [f"Owl {index}" + " " * (index * 997 % 3000) for index in range(20)]
    graphs = client.parse_sentences(*sentences, frameworks=["drg"])["graphs"]
    assert [(int(graph["id"]), graph["input"]) for graph in graphs] == list(enumerate(sentences, 1))


def test_split_sentences_have_their_origin(client):
    texts = ["Owls hoot. Mice hide.", "It is late."]
    graphs = client.parse_sentences(*texts, split_sentences=True, frameworks=["drg"])["graphs"]
    assert [
        (graph["id"], graph["input"], graph["document"], graph["document_start"]) for graph in graphs
    ] == [
        ("1", "Owls hoot.", "1", 0),
        ("2", "Mice hide.", "1", 11),
        ("3", "It is late.", "2", 0),
    ]


def test_min_confidence_omits_graphs(client):
    graphs = client.parse_sentences("Owls hoot.", confidence=True)["graphs"]
    threshold = max(graph["confidence"] for graph in graphs)
    expected_graphs = [graph for graph in graphs if graph["confidence"] == threshold]
    assert len(expected_graphs) < len(graphs)
    assert client.parse_sentences("Owls hoot.", min_confidence=threshold)["graphs"] == expected_graphs


def test_text_format_has_one_string_per_graph(client):
    body = client.parse_sentences("Owls hoot.", "Mice hide.", frameworks=["amr"], format="amr")
    graphs = [graph for text in body["graphs"] for graph in mrp_suite.loads(text, "amr")]
    assert [(graph.id, graph.input) for graph in graphs] == [("1", "Owls hoot."), ("2", "Mice hide.")]


@pytest.mark.parametrize("format", registry.list_names("format"))
def test_every_format_writes_each_graph_or_reports_why_not(client, format):
    response = client.post("/parse", json={"sentences": ["Owls hoot.", ""], "format": format})
    body = response.json()
    if response.status_code == 422:
        assert body["detail"].startswith("format: ")
    else:
        assert len(body["graphs"]) == 10 and body["graphs"].count(None) == len(body.get("failures", []))


@pytest.mark.parametrize(
    ("sentence", "expected_reason"),
    [
        ("owl " * 1001, "1,001 tokens, and the limit is 1,000"),
        (["o" * 20_001], "20,001 characters, and the limit is 20,000"),
        (["Owls", " "], "input 2 has an empty token"),
        ("Owls \ud83e hoot. Mice hide.", "input 2 is not valid Unicode"),
        ("Crash", "RuntimeError: injected"),
    ],
    ids=["tokens", "characters", "empty-token", "surrogate", "exception"],
)
def test_failed_sentence_has_a_reason_and_fails_no_other(client, monkeypatch, sentence, expected_reason):
    def has_crash_token(sentences):
        return any(token.form == "Crash" for tokens in sentences for token in tokens)

    inject_error(monkeypatch, Model, "encode", has_crash_token, RuntimeError("injected"))
    body = client.parse_sentences("Owls hoot.", sentence, "Mice hide.", frameworks=["drg"])
    assert [bool(graph.get("nodes")) for graph in body["graphs"]] == [True, False, True]
    assert body["failures"] == [{"id": "2", "framework": "drg", "reason": body["graphs"][1]["failure"]}]
    assert expected_reason in body["failures"][0]["reason"]


def test_surrogate_in_running_text_fails_only_its_sentence(client):
    body = client.parse_sentences("Owls hoot. Mice \ud83e hide.", split_sentences=True, frameworks=["drg"])
    assert [(graph["input"], graph["document_start"], "failure" in graph) for graph in body["graphs"]] == [
        ("Owls hoot.", 0, False),
        ("Mice ? hide.", 11, True),
    ]


def test_internal_error_is_not_disclosed_and_the_server_continues(client, monkeypatch):
    with monkeypatch.context() as patch:
        inject_error(patch, Model, "encode", bool, OSError("/private/path"))
        assert "private" not in client.parse_sentences("Owls hoot.", status=500)["detail"]
    client.close()  # uvicorn closes the connection after an exception
    assert client.parse_sentences("Owls hoot.")["graphs"]


def test_input_warnings_go_to_the_client_and_not_to_the_log(client, caplog):
    [warning] = client.parse_sentences("Owls hoot. Mice hide.", frameworks=["drg"])["warnings"]
    assert "use split_sentences" in warning and "Owls" not in caplog.text


@pytest.mark.parametrize(
    ("options", "expected_detail"),
    [
        ({"sentences": "Owls hoot."}, "sentences: Input should be a valid list"),
        ({"sentences": ["Owls", [1]]}, "sentences[1] must be a string or a list of strings"),
        ({"sentences": [["Owls"]], "split_sentences": True}, "split_sentences is for strings"),
        ({"companion": "tokens.conllu"}, "unknown option 'companion'"),
        ({"framework": "amr"}, "did you mean 'frameworks'?"),
        ({"frameworks": ["ucc"]}, "did you mean 'ucca'?"),
        ({"format": "penmann"}, "format: unknown format"),
        ({"format": "\ud83e"}, "format: "),
        ({"format": "submission"}, "format: a submission"),
        ({"language": "English"}, "language: "),
        ({"beam": 0}, "beam: "),
        ({"beam": True}, "beam: "),
        ({"beam": 9}, "beam must be at most 8"),
        ({"batch_tokens": 4001}, "batch_tokens must be at most 4000"),
        ({"min_confidence": 2}, "min_confidence: "),
    ],
)
def test_invalid_option_is_rejected(client, options, expected_detail):
    response = client.post("/parse", json={"sentences": ["Owls hoot."], **options})
    assert response.status_code == 422 and expected_detail in response.json()["detail"]


@pytest.mark.parametrize(
    ("content_type", "data", "expected_status", "expected_text"),
    [
        ("application/json", b'\xef\xbb\xbf{"sentences": []}', 200, "graphs"),
        ("application/json", '{"sentences": []}'.encode("utf-16"), 200, "graphs"),
        ("application/json", b'{"sentences": [', 422, "not valid JSON"),
        ("application/json", b'{"sentences": ["caf\xe9"]}', 400, "UTF-8"),
        ("application/json", b'{"sentences": [], "min_confidence": NaN}', 422, "min_confidence"),
        ("application/json", b'["Owls hoot."]', 422, "must be a JSON object"),
        ("application/json", b"", 422, "must be a JSON object"),
        ("text/plain", b'{"sentences": []}', 415, "Content-Type: application/json"),
        (None, b'{"sentences": []}', 415, "Content-Type: application/json"),
    ],
)
def test_body_decoding(client, content_type, data, expected_status, expected_text):
    response = client.post("/parse", data=data, headers={"Content-Type": content_type})
    assert response.status_code == expected_status and expected_text in response.text


def load_single_task(name, language):
    predictor = mrp_suite.load(MODEL_PATH, "cpu")
    predictor.model.tasks = {name: replace(predictor.model.tasks[name], languages=[language])}
    return predictor


def test_language_selects_among_several_models(monkeypatch):
    english, german, amr = (
        load_single_task(*task) for task in (("drg", "eng"), ("drg", "deu"), ("amr", "eng"))
    )
    monkeypatch.setattr(german.model, "encode", lambda _: 1 / 0)
    with run_server(english, german, amr) as client:
        assert client.get("/health").json()["frameworks"] == {"drg": ["eng", "deu"], "amr": ["eng"]}
        body = client.parse_sentences("Owls hoot.", "Mice hide.")
        assert "failures" not in body
        keys = [graph["id"] + graph["framework"] for graph in body["graphs"]]
        assert keys == ["1drg", "1amr", "2drg", "2amr"]
        body = client.parse_sentences("Eulen rufen.", language="de")
        assert [failure["framework"] for failure in body["failures"]] == ["drg"]
        assert body["warnings"] == ["The model was trained for eng, and may parse de badly."]
    with (
        pytest.raises(UsageError, match="would never be used"),
        run_server(english, load_single_task("drg", "en")),
    ):
        pass


def test_documented_client_runs(client, capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    [block] = extract_code_blocks(ROOT / "docs/server.md", "python")
    exec(block.replace("http://127.0.0.1:8000", client.url), {})
    assert capsys.readouterr().out.startswith("1 ucca The kettle boiled.")
