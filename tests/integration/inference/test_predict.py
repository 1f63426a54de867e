"""Prediction with a model that has memorized the sample corpus, from the CLI and from Python."""

import json
import shutil

import pytest

import mrp_suite
from mrp_suite import Graph, Node
from mrp_suite.errors import ModelError
from mrp_suite.neural.cache import list_shards
from mrp_suite.text.tokenizer import tokenize
from support.tiny_models import get_sample_path, write_config

FRAMEWORKS = ("ucca", "amr")
UCCA_DEV_PATH = get_sample_path("ucca", "dev")


@pytest.fixture(scope="module")
def model_directory(mrp, tmp_path_factory, tiny_encoder):
    directory = tmp_path_factory.mktemp("model")
    train_paths = {name: str(get_sample_path(name)) for name in FRAMEWORKS}
    config_path = write_config(
        directory / "config.json", tiny_encoder, FRAMEWORKS, 30, validation_data_path=train_paths
    )
    mrp("train", config_path, "-s", directory / "run")
    return directory / "run"


@pytest.fixture(scope="module")
def predictor(model_directory):
    return mrp_suite.load(model_directory / "model.tar.gz")


@pytest.fixture
def predict(mrp, model_directory):
    """A function that runs `mrp predict` with the model."""
    return lambda *arguments, **options: mrp("predict", model_directory, *arguments, **options)


def build_input(text, framework="ucca", graph_id="a", **fields):
    return Graph(graph_id, input=text, targets=[framework], **fields)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_model_fits_training_data(predictor, model_directory, framework):
    gold_graphs = list(mrp_suite.read(get_sample_path(framework)))
    graphs = predictor.parse([build_input(graph.input, framework, graph.id) for graph in gold_graphs])
    metrics = json.loads((model_directory / "metrics.json").read_text())
    validation_f1 = metrics["best_validation_f1_by_task"][framework]
    assert mrp_suite.evaluate(gold_graphs, graphs).f1 == pytest.approx(validation_f1, abs=0.01)
    assert validation_f1 > 0.8


def test_gold_nodes_do_not_affect_prediction_and_cache_is_unused(predict, tmp_path):
    inputs = [
        Graph(graph.id, language=graph.language, input=graph.input) for graph in mrp_suite.read(UCCA_DEV_PATH)
    ]
    mrp_suite.write(inputs, tmp_path / "inputs.mrp")
    original_shards = set(list_shards())
    output = predict(UCCA_DEV_PATH).stdout
    assert output == predict(tmp_path / "inputs.mrp").stdout
    assert len(output.splitlines()) == 2 * len(inputs)
    assert set(list_shards()) == original_shards


def test_edge_case_inputs_give_one_valid_graph_each(mrp, predictor, tmp_path):
    texts = ["Birds sing.", "", "...", "Rest is imperative.", "a \u200b b", "我爱北京", "word " * 600]
    for framework in FRAMEWORKS:
        graphs = predictor.parse(
            [build_input(text, framework, str(index)) for index, text in enumerate(texts)]
        )
        assert [graph.input for graph in graphs] == texts
        assert [bool(graph.nodes) for graph in graphs] == [bool(text) for text in texts]
        mrp_suite.write([graph for graph in graphs if graph.input], tmp_path / "out.mrp")
        mrp("validate", tmp_path / "out.mrp")


def test_pretokenized_input_is_not_retokenized(predictor):
    tokens = ["New York", "can't", "sleep"]
    [graph] = [graph for graph in predictor.parse([tokens]) if graph.framework == "ucca"]
    anchors = sorted(anchor for node in graph.nodes for anchor in node.anchors)
    assert [graph.input[anchor.start : anchor.end] for anchor in anchors] == tokens


def test_alignments_option_anchors_amr_nodes(predictor):
    [unaligned] = predictor.parse([build_input("Cats chase cats.", "amr")])
    [aligned] = predictor.parse([build_input("Cats chase cats.", "amr")], alignments=True)
    assert not any(node.anchors for node in unaligned.nodes)
    assert [node.label for node in aligned.nodes] == [node.label for node in unaligned.nodes]
    assert all(node.anchors for node in aligned.nodes)


@pytest.mark.parametrize("beam", [1, 3])
def test_prediction_is_independent_of_batch_size(predictor, beam):
    texts = [graph.input for graph in mrp_suite.read(UCCA_DEV_PATH)]
    assert predictor.parse(texts, beam=beam) == predictor.parse(texts, beam=beam, batch_tokens=1)


def test_unsupported_targets_and_languages_are_skipped_and_counted(predict, tmp_path):
    inputs = [
        Graph("1", input="Hi", targets=["amr", "eds"]),
        build_input("Hallo", language="deu"),
        build_input("Hi", language="en"),
    ]
    mrp_suite.write(inputs, tmp_path / "in.mrp")
    result = predict(tmp_path / "in.mrp")
    assert [json.loads(line)["framework"] for line in result.stdout.splitlines()] == ["amr", "ucca"]
    assert "1 for eds, 1 for ucca in deu" in result.stderr
    mrp_suite.write(inputs[1:2], tmp_path / "in.mrp")
    assert "none of the inputs" in predict(tmp_path / "in.mrp", status=1).stderr


def test_sentence_is_encoded_once_for_all_tasks(predictor):
    batch_sizes = []
    encoder = predictor.model.encoder
    with encoder.register_forward_hook(lambda _, inputs, __: batch_sizes.append(len(inputs[0]))):
        assert len(predictor.parse(["Owls hoot."])) == 2
    assert batch_sizes == [1]


def test_text_file_and_text_option_give_equal_output(predict, tmp_path):
    (tmp_path / "in.txt").write_text("Owls hoot.\n")
    assert predict(tmp_path / "in.txt").stdout == predict("--text", "Owls hoot.").stdout


def test_invalid_arguments_are_rejected(mrp, predict, sentence_file, tmp_path):
    assert "either INPUT or --text" in predict(status=2).stderr
    assert "also an input" in predict(sentence_file, "-o", sentence_file, status=2).stderr
    assert "no model" in mrp("predict", tmp_path / "missing", "--text", "Hi", status=1).stderr
    assert "device" in predict("--text", "Hi", "--device", "toaster", status=2).stderr


@pytest.mark.parametrize("file_name", ["vocabulary.json", "model.json", "metrics.json"])
def test_output_cannot_replace_model_file(predict, model_directory, file_name):
    path = model_directory / file_name
    original_content = path.read_bytes()
    assert "also an input" in predict("--text", "Hi", "-o", path, status=2).stderr
    assert path.read_bytes() == original_content


def test_output_format_must_store_graphs(predict, tmp_path):
    assert "holds no graphs" in predict("--text", "Hi", "-o", tmp_path / "out.txt", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_untrained_language_is_parsed_with_warning(predict):
    result = predict("--text", "Hallo", "--framework", "ucca", "--language", "deu")
    assert json.loads(result.stdout)["language"] == "deu"
    assert "may parse deu badly" in result.stderr


def test_corrupt_and_newer_models_are_rejected(model_directory, tmp_path):
    copy_directory = shutil.copytree(model_directory, tmp_path / "copy")
    for file_name in ("model.tar.gz", "weights.safetensors"):
        (copy_directory / file_name).write_bytes((copy_directory / file_name).read_bytes()[:5000])
    with pytest.raises(ModelError, match=r"not a complete \w+ archive"):
        mrp_suite.load(copy_directory / "model.tar.gz")
    with pytest.raises(ModelError, match="damaged"):
        mrp_suite.load(copy_directory)
    (copy_directory / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(ModelError, match="upgrade"):
        mrp_suite.load(copy_directory)


def build_companion_graph(graph):
    nodes = [
        Node(
            node_id,
            token.form,
            ["lemma", "upos"],
            [token.lemma, "NOUN" if token.form.isalpha() else "PUNCT"],
            anchors=[token.anchor],
        )
        for node_id, token in enumerate(tokenize(graph.input, "eng"), 1)
    ]
    return Graph(graph.id, 0, "ud", input=graph.input, nodes=nodes)


def test_model_trained_with_tags_predicts_without_them(mrp, train, tmp_path):
    gold_graphs = [*mrp_suite.read(get_sample_path("ucca")), *mrp_suite.read(UCCA_DEV_PATH)]
    mrp_suite.write(map(build_companion_graph, gold_graphs), tmp_path / "tags.mrp")
    companion_flags = ["--companion", tmp_path / "tags.mrp"]
    train("run", *companion_flags, epochs=1)
    command = ["predict", tmp_path / "run"]
    assert "without" not in mrp(*command, UCCA_DEV_PATH, *companion_flags).stderr
    untagged_result = mrp(*command, "--text", "Owls hoot.")
    assert "trained with companion tags" in untagged_result.stderr
    assert json.loads(untagged_result.stdout)["nodes"]
    assert "no sentence with the id 1" in mrp(*command, "--text", "Hi", *companion_flags, status=1).stderr


def test_graphs_of_raw_text_are_paired_with_gold_in_order(predictor):
    gold_graphs = list(mrp_suite.read(UCCA_DEV_PATH))
    graphs_without_ids = predictor.parse([graph.input for graph in gold_graphs], frameworks=["ucca"])
    graphs_with_ids = predictor.parse(gold_graphs, frameworks=["ucca"])
    expected_f1 = mrp_suite.evaluate(gold_graphs, graphs_with_ids).f1
    assert mrp_suite.evaluate(gold_graphs, graphs_without_ids).f1 == expected_f1 > 0


def test_framework_and_language_options_select_the_task(predict):
    graph = json.loads(predict("--text", "Hi", "--framework", "amr", "--language", "en").stdout)
    assert (graph["framework"], graph["language"]) == ("amr", "eng")
    assert "did you mean 'ucca'" in predict("--text", "Hi", "--framework", "uca", status=2).stderr


@pytest.mark.parametrize(
    ("item", "expected_message"),
    [
        ({"id": "1", "input": "Hi"}, "not a string"),
        (None, "not a string"),
        (["a", 3], "not a string"),
        (["a", ""], "empty token"),
        ("caf\udce9", "not valid Unicode"),
    ],
    ids=["dict", "none", "integer", "empty", "surrogate"],
)
def test_invalid_input_is_reported_with_its_position(predictor, item, expected_message):
    with pytest.raises(mrp_suite.MrpError, match=f"input 2 .*{expected_message}"):
        predictor.parse(["Hi", item])


def test_companion_may_be_a_path(predictor, tmp_path):
    (tmp_path / "tags.conllu").write_text("# sent_id = a\n1\tNew York" + "\t_" * 8 + "\n")
    [graph] = predictor.parse([build_input("New York")], companion=tmp_path / "tags.conllu")
    assert [anchor for node in graph.nodes for anchor in node.anchors] == [mrp_suite.Anchor(0, 8)]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("", "<stdin>: there is no sentence"),
        ('{"id": 1, "input": "Hi"}\n{"id": 2}\n', "<stdin>:2: graph 2 has no input"),
        ('{"id": 1, "input": "Hi", "language": "English"}\n', "<stdin>:1: graph 1: 'English' is not"),
    ],
)
def test_malformed_input_is_reported_with_its_location(predict, content, expected_message):
    assert expected_message in predict("-", input=content, status=1).stderr


def test_output_inside_input_directory_is_rejected(mrp, model_directory, tmp_path):
    (tmp_path / "in.txt").write_text("Owls hoot.\n")
    for command in (["predict", model_directory], ["oracle", "tupa/ucca"], ["align"]):
        assert "input directory" in mrp(*command, tmp_path, "-o", tmp_path / "out.mrp", status=2).stderr


def test_sentence_with_gold_graphs_in_two_frameworks_is_parsed_once(predict):
    result = predict("-", input=b"".join(get_sample_path(name, "dev").read_bytes() for name in FRAMEWORKS))
    assert result.stdout == predict(UCCA_DEV_PATH).stdout
    assert "8 repeats of an earlier input" in result.stderr
