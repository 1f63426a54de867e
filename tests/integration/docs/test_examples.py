"""The documentation's commands and examples, run on sample files under the names that they use."""

import json
import re
import shutil
from pathlib import Path

import click
import pytest
from msgspec.structs import replace

import mrp_suite
from mrp_suite.cli import main
from mrp_suite.config.loading import load_config
from mrp_suite.storage.bundled import list_bundled_models
from support.crosslingual import GERMAN_TRANSLATIONS
from support.documentation import PAGES, ROOT, extract_code_blocks, extract_commands, get_page_name
from support.tiny_models import get_sample_path

UCCA_TRAIN, UCCA_DEV = ("ucca", "train"), ("ucca", "dev")
AMR_TRAIN, AMR_DEV = ("amr", "train"), ("amr", "dev")
SAMPLE_BY_PATH = {
    **dict.fromkeys(("train.mrp", "train/all.mrp"), UCCA_TRAIN),
    **dict.fromkeys(("dev.mrp", "dev/all.mrp", "data/ucca-eng/test.mrp.gz", "input.txt"), UCCA_DEV),
    **dict.fromkeys(("gold.mrp", "system.mrp", "parsed.mrp", "a.mrp", "b.mrp", "sentences.txt"), UCCA_DEV),
    **dict.fromkeys(("train.amr", "corpus.amr"), AMR_TRAIN),
    **dict.fromkeys(("dev.amr", "test.amr", "few.amr", "isi.amr", "graphs.mrp"), AMR_DEV),
    **dict.fromkeys(("gold.amr", "system.amr", "english.amr"), AMR_DEV),
    **dict.fromkeys(("gold.sbn", "system.sbn", "other.sbn"), ("sbn", "dev")),
}
# These need a download, a large model, an external program, or a file that has no sample.
# Only their arguments are parsed here; the tests of each command run similar cases.
PARSE_ONLY_PATTERN = re.compile(
    r"^(data fetch|experiment|align-words|config import)|--scorer mtool|--tagger|--analysis|--include-package"
    r"|--companion|^upload|^serve|hf://|paper/|ucca\.json|runs/french|UCCA_English|treex|\.sdp|train\.txt"
)


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    """A working directory with the files that the examples read."""
    monkeypatch.chdir(tmp_path)
    for path, (framework, split) in SAMPLE_BY_PATH.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        mrp_suite.write(mrp_suite.read(get_sample_path(framework, split)), path)
    for path in ("deu.tsv", "fra.tsv", "human.tsv", "machine.tsv"):
        shutil.copy(GERMAN_TRANSLATIONS, path)
    task_inputs = [
        replace(graph, nodes=[], edges=[], tops=[], targets=["ucca"], language=("eng", "deu")[index % 2])
        for index, graph in enumerate(mrp_suite.read("gold.mrp"))
    ]
    mrp_suite.write(task_inputs, "input.mrp")


def remove_options(arguments, *options):
    """Return `arguments` without `options` and their values."""
    return [
        argument
        for previous_argument, argument in zip(["", *arguments], arguments, strict=False)
        if not {previous_argument, argument} & {*options}
    ]


def parse_arguments(arguments):
    """Return the command's parameters without running it."""
    command, context = main, click.Context(main)
    while isinstance(command, click.Group):
        command, arguments = command.get_command(context, arguments[0]), arguments[1:]
    return command.make_context(command.name, remove_options(arguments, "--include-package"), context).params


def scale_down_command(arguments, encoder):
    """Return the command with a tiny encoder and, for training, one epoch on eight sample graphs."""
    if arguments[0] == "project":
        settings = {"word_aligner": {"type": "iterated", "model_name": str(encoder)}}
        return [*arguments, "--settings", json.dumps(settings)]
    if "--min-confidence" in arguments:  # a model trained for one epoch reaches no useful threshold
        return [*remove_options(arguments, "--min-confidence"), "--min-confidence", "0.001"]
    if arguments[0] != "train":
        return arguments
    config_name = parse_arguments(arguments)["config_name"]
    if config_name in list_bundled_models():
        return [*arguments, "-o", json.dumps({"trainer.num_epochs": 1, "dataset_reader.max_instances": 8})]
    overrides = {
        "model.encoder": {"model_name": str(encoder), "layers": [-1]},
        "trainer.num_epochs": 1,
        "data_loader.instances_per_epoch": 8,
        "dataset_reader.max_instances": 8,
    }
    if "runs/student" in arguments:  # keep the weighted corpora of its own `-o`
        return [*arguments, "--force", "-o", json.dumps(overrides)]
    if "projected" not in config_name:
        arguments = remove_options(arguments, "--train", "--dev")
        for name, task in load_config(config_name).model.tasks.items():
            overrides[f"model.tasks.{name}.languages"] = []
            for key, split in (("train_data_path", "train"), ("validation_data_path", "dev")):
                overrides[f"{key}.{name}"] = str(get_sample_path(task.framework["type"], split))
    return [*arguments, "--force", "-o", json.dumps(overrides)]


@pytest.mark.hub  # the starter models' encoder
@pytest.mark.parametrize("page", [page for page in PAGES if any(extract_commands(page))], ids=get_page_name)
@pytest.mark.usefixtures("example_files")
def test_documented_commands_run(page, mrp, tiny_encoder):
    if page.name == "submissions.md":
        for run_name, language in (("english", "eng"), ("german", "deu")):
            graphs = [replace(graph, language=language) for graph in mrp_suite.read("gold.mrp")]
            mrp_suite.write(graphs, "relabeled.mrp")
            arguments = scale_down_command(["train", "tupa/ucca", "-s", f"runs/{run_name}"], tiny_encoder)
            mrp(*arguments, "--train", "relabeled.mrp", "--dev", "relabeled.mrp")
    if page.name == "alignment.md":
        mrp("align", "dev.amr", "--language", "eng", "-o", "isi.amr")
    for arguments in extract_commands(page):
        parse_arguments(arguments)
        if not PARSE_ONLY_PATTERN.search(" ".join(arguments)):
            mrp(*scale_down_command(arguments, tiny_encoder))


@pytest.mark.hub
@pytest.mark.parametrize("page_name", ["README.md", "docs/getting-started.md"])
@pytest.mark.usefixtures("example_files")
def test_python_examples_run(page_name, capsys):
    for block in extract_code_blocks(ROOT / page_name, "python"):
        exec(block, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page_name", ["configs.md", "training.md"])
def test_config_examples_load(page_name, tmp_path, monkeypatch):
    monkeypatch.setenv("CORPUS", "mine")
    blocks = extract_code_blocks(ROOT / "docs" / page_name, "jsonnet")
    assert blocks
    for block in blocks:
        (tmp_path / "example.jsonnet").write_text(block)
        assert load_config(str(tmp_path / "example.jsonnet")).train_data_path
