import json
import shutil
from statistics import fmean

import pytest

import mrp_suite
from mrp_suite.config.loading import list_builtin_configs
from mrp_suite.crosslingual.config import load_experiment
from support.crosslingual import GERMAN_TRANSLATIONS, write_english_corpus
from support.parsers import TINY_STACK_TRANSFORMER_SETTINGS

PROJECTOR = {"type": "direct-first", "word_aligner": "fast-align"}


@pytest.fixture(scope="module")
def english_directory(tmp_path_factory):
    return write_english_corpus(tmp_path_factory.mktemp("english"))


def build_training_overrides(encoder):
    return {
        "model.encoder": {"model_name": str(encoder), "layers": [-1], "precision": "float32"},
        "model.tasks.amr": {
            "beam": 1,
            "parser": {**TINY_STACK_TRANSFORMER_SETTINGS, "encoder_layers": 1, "decoder_layers": 1},
        },
        "trainer": {"num_epochs": 1, "precision": "float32", "optimizer.lr": 0.01},
    }


@pytest.fixture(scope="module")
def settings(english_directory, tiny_encoder):
    """Overrides of cross-lingual/zero-shot. The German translations are also used as Dutch."""
    files = {"train": "train.mrp", "dev": "dev.mrp", "test": "dev.mrp", "unlabelled": "text.txt"}
    one_epoch = {"trainer.num_epochs": 1, "data_loader.batch_tokens": 200}
    all_options = {
        "multilingual": True,
        "training": one_epoch,
        "fine_tuning": one_epoch,
        "with_source": True,
        "glossary": "fast-align",
    }
    return {
        "training": build_training_overrides(tiny_encoder)
        | {"data_loader.batch_tokens": 10, "trainer.num_epochs": 3},
        "source": {key: str(english_directory / name) for key, name in files.items()},
        "languages": {code: {"translations": str(GERMAN_TRANSLATIONS)} for code in ("de", "nld")},
        "recipes": {
            "alone": {"projector": PROJECTOR, "training": one_epoch},
            "all": {"projector": PROJECTOR, "synthetic": 9, **all_options},
        },
    }


@pytest.fixture(scope="module")
def run_experiment(mrp, settings):
    def run_command(directory, *arguments, status=0):
        options = ("-s", directory, "-o", json.dumps(settings))
        return mrp("experiment", "cross-lingual/zero-shot", *options, *arguments, status=status)

    return run_command


@pytest.fixture(scope="module")
def finished_directory(run_experiment, tmp_path_factory):
    directory = tmp_path_factory.mktemp("experiment")
    result = run_experiment(directory, "--test")
    assert result.stdout == (directory / "results.md").read_text(encoding="utf-8")
    assert "checkpoint" not in result.stderr
    return directory


def test_every_recipe_is_scored_in_every_language(finished_directory):
    records = json.loads((finished_directory / "results.json").read_bytes())
    rows = {(record["recipe"], record["language"]) for record in records if record["split"] == "test"}
    assert rows == {("source", "eng")} | {
        (recipe, code) for recipe in ("zero-shot", "alone", "all") for code in ("deu", "nld")
    }
    [record] = [
        record
        for record in records
        if (record["recipe"], record["language"], record["split"]) == ("all", "deu", "dev")
    ]
    gold, system = (
        mrp_suite.read(finished_directory / name)
        for name in ("data/deu/dev.mrp", "all/seed-1/deu.dev.system.mrp")
    )
    assert record["scores"]["Smatch"]["f1"] == mrp_suite.evaluate(gold, system, "smatch").f1
    assert sum(record["coverage"].values()) == pytest.approx(1)


def test_dev_sentences_are_excluded_from_training(finished_directory):
    # The fourth unlabeled sentence is also in dev.
    assert "4" not in {graph.id for graph in mrp_suite.read(finished_directory / "all/seed-1/all.train.mrp")}
    glosses = json.loads((finished_directory / "all/deu.glosses.json").read_bytes())
    assert "hund" in glosses and "lena" not in glosses


def test_saved_model_contains_glossary(finished_directory, tmp_path):
    shutil.copy(finished_directory / "all/seed-1/deu/model.tar.gz", tmp_path)
    glossary = mrp_suite.load(tmp_path / "model.tar.gz").model.glossary
    assert glossary == {"deu": json.loads((finished_directory / "all/deu.glosses.json").read_bytes())}


def test_only_missing_and_stale_artifacts_are_rebuilt(run_experiment, finished_directory, tmp_path):
    directory = shutil.copytree(finished_directory, tmp_path / "moved")
    assert "Epoch" not in run_experiment(directory, "--test").stderr
    log = run_experiment(
        directory, "--language", "deu", "-o", '{"recipes.alone.training": {"trainer.num_epochs": 2}}'
    ).stderr
    assert log.count("Epoch") == 2 and "Projecting" not in log


@pytest.mark.parametrize(("deleted_files", "epochs"), [([], 0), (["checkpoint.safetensors"], 3)])
def test_unfinished_model_resumes_or_restarts(run_experiment, tmp_path, deleted_files, epochs):
    options = ("--recipe", "zero-shot", "--language", "deu")
    run_experiment(tmp_path, *options)
    for name in ("model.tar.gz", *deleted_files):
        (tmp_path / "source/seed-1/eng" / name).unlink()
    assert run_experiment(tmp_path, *options).stderr.count("Epoch") == epochs
    assert (tmp_path / "source/seed-1/eng/model.tar.gz").exists()


def test_scores_are_averaged_over_seeds(run_experiment, finished_directory, tmp_path):
    directory = shutil.copytree(finished_directory, tmp_path / "copy")
    table = run_experiment(
        directory, "--recipe", "zero-shot", "--language", "deu", "-o", "{seeds: [1, 2]}"
    ).stdout
    records = json.loads((directory / "results.json").read_bytes())
    scores = [record["scores"]["Smatch"]["f1"] for record in records if record["recipe"] == "zero-shot"]
    assert len(scores) == 2 and f"| zero-shot | | {100 * fmean(scores):.1f} ± " in " ".join(table.split())


def test_invalid_arguments_are_rejected_before_training(run_experiment, tmp_path):
    assert "did you mean 'alone'" in run_experiment(tmp_path, "--recipe", "alon", status=2).stderr
    assert (
        "recipes.alone.projector"
        in run_experiment(tmp_path, "-o", '{"recipes.alone.projector": "x"}', status=2).stderr
    )
    assert (
        "name of a split"
        in run_experiment(tmp_path, "-o", '{"languages.de.tests.dev": "a.tsv"}', status=2).stderr
    )
    (tmp_path / "thesis.tex").touch()
    assert "did not write" in run_experiment(tmp_path, status=2).stderr


@pytest.mark.parametrize(
    "name", [name for name in list_builtin_configs() if name.startswith("cross-lingual/")]
)
def test_builtin_experiment_resolves(name):
    files = {"source": {"train": "a", "dev": "b", "unlabelled": "record"}, "languages.fr.translator": "model"}
    assert "zero-shot" in load_experiment(name, files).recipes


@pytest.mark.parametrize("release", [1, 2])
def test_paper_experiments_read_ldc_layout(
    mrp, english_directory, tiny_encoder, tmp_path, monkeypatch, release
):
    for split, name in (("training", "train"), ("dev", "dev"), ("test", "dev")):
        mrp_suite.write(
            mrp_suite.read(english_directory / f"{name}.mrp"), tmp_path / split / f"amr-{split}.txt", "amr"
        )
    shutil.copy(GERMAN_TRANSLATIONS, tmp_path / "deu.tsv")
    for genre in ("bolt", "consensus", "dfa", "proxy", "xinhua"):
        file = tmp_path / f"amr-release-2.0-amrs-test-{genre}.sentences.DE.txt"
        file.write_text(f"Ein Satz aus {genre}.\n" * (genre != "dfa"))
    for variable in ("AMR_SPLITS", "AMR_TRANSLATIONS", "AMR_HUMAN_TRANSLATIONS"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("AMR_UNLABELLED", str(english_directory / "text.txt"))
    name = f"paper/multilingual-amr{release}"
    assert ("synthetic" in load_experiment(name).recipes) == (release == 2)
    overrides = {"training": build_training_overrides(tiny_encoder), "seeds": [1]}
    overrides["recipes.plain.projector.word_aligner.model_name"] = str(tiny_encoder)
    options = ("--recipe", "plain", "--language", "deu", "--test", "-o", json.dumps(overrides))
    assert "### Negations, human" in mrp("experiment", name, "-s", tmp_path / "run", *options).stdout
    assert list(mrp_suite.read(tmp_path / "run/data/deu/human.mrp"))[2].input == "Ein Satz aus proxy."
