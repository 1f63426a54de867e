import json

import pytest
import yaml

from mrp_suite.config.loading import list_builtin_configs, load_config
from mrp_suite.errors import ConfigError


@pytest.mark.parametrize(
    "name", [name for name in list_builtin_configs() if not name.startswith(("paper/", "cross-lingual/"))]
)
def test_builtin_config_resolves(name):
    assert all(task.parser["type"] for task in load_config(name).model.tasks.values())


def test_json_yaml_and_jsonnet_give_equal_configs(mrp, tmp_path, monkeypatch):
    dumped = mrp("config", "show", "tupa/ucca", "-o", "{random_seed: 7}").stdout
    (tmp_path / "a.json").write_text("\ufeff" + dumped, encoding="utf-8")
    (tmp_path / "a.yaml").write_text(yaml.safe_dump(json.loads(dumped)))
    (tmp_path / "a.jsonnet").write_text("(import 'tupa/ucca.jsonnet') + {random_seed: std.extVar('SEED')}")
    monkeypatch.setenv("SEED", "7")
    for suffix in ("json", "yaml", "jsonnet"):
        assert json.loads(mrp("config", "show", tmp_path / f"a.{suffix}").stdout) == json.loads(dumped)


def test_dotted_and_nested_overrides_merge():
    config = load_config(
        "tupa/ucca", '{"trainer.optimizer.lr": 0.5, model: {tasks: {ucca: {"framework.cycles": "drop"}}}}'
    )
    assert config.trainer.optimizer.lr == 0.5
    assert config.trainer.num_epochs == load_config("tupa/ucca").trainer.num_epochs
    assert config.model.tasks["ucca"].framework == {"type": "ucca", "cycles": "drop"}


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ('{"trainer.num_epoch": 1}', "trainer: unknown key 'num_epoch'; did you mean 'num_epochs'"),
        ('{"model.tasks.ucca.parser.tokens.lema_size": 1}', "parser.tokens: .* did you mean 'lemma_size'"),
        ('{"model.tasks.ucca.parser.type": "tuppa"}', "did you mean 'tupa'"),
        ('{"trainer.num_epochs": 0}', "trainer.num_epochs: Expected `int` >= 1"),
        ('{"trainer.precision": "bf16"}', "trainer.precision: unknown value 'bf16'; did you mean 'bfloat16'"),
        (
            '{"trainer.optimizer.parameter_groups": [[["a"], {weightdecay: 0}]]}',
            "did you mean 'weight_decay'",
        ),
        (
            '{"trainer.learning_rate_scheduler": {type: "inverse_sqrt", cut_frac: 0}}',
            "cut_frac must be > 0",
        ),
        ('{"model.tasks.uca.beam": 2}', "model.tasks.uca: .*missing required field"),
        ('{"train_data_path.uca": "a.mrp"}', "train_data_path: unknown task 'uca'; did you mean 'ucca'"),
        ("trainer.num_epochs=3", "-o takes JSON here"),
        ("{trainer: ", "--overrides"),
        ("[1]", "expected an object"),
    ],
)
def test_invalid_override_is_reported(override, message):
    with pytest.raises(ConfigError, match=message):
        load_config("tupa/ucca", override)


def test_unknown_builtin_name_gets_suggestion(mrp):
    assert "did you mean 'tupa/ucca-eng'" in mrp("config", "show", "tupa/uca-eng", status=2).stderr


YAML_CONFIG = """
model:
  encoder: {type: huggingface, model_name: bert}
  tasks:
    ucca: {framework: ucca, parser: &small {type: tupa, mlp_size: 9}}
    eds: {framework: eds, parser: *small}
    ptg: {framework: ptg, parser: {<<: *small, mlp_size: 8}}
trainer: {optimizer: {lr: 1e-3}}
"""


def test_override_changes_one_use_of_a_yaml_alias(tmp_path):
    (tmp_path / "a.yaml").write_text(YAML_CONFIG)
    config = load_config(str(tmp_path / "a.yaml"), '{"model.tasks.eds.parser.mlp_size": 7}')
    assert [task.parser["mlp_size"] for task in config.model.tasks.values()] == [9, 7, 8]
    assert config.trainer.optimizer.lr == 0.001


def test_duplicate_yaml_key_is_rejected(tmp_path):
    (tmp_path / "a.yaml").write_text(YAML_CONFIG + "trainer: {num_epochs: 3}\n")
    with pytest.raises(ConfigError, match="line 9 repeats the key 'trainer'"):
        load_config(str(tmp_path / "a.yaml"))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"train_data_path": [{"path": "a", "weight": 0}]}, r"train_data_path\[0\].weight"),
        ({"train_data_path": [{"path": "a", "wieght": 2}]}, "did you mean 'weight'"),
        ({"train_data_path": []}, "length >= 1"),
        ({"train_data_path": {"path": "a", "weight": 2}}, "in a list"),
        ({"validation_data_path": [{"path": "a", "weight": 2}]}, "only training corpora can be weighted"),
    ],
)
def test_invalid_corpus_list_is_rejected(override, message):
    with pytest.raises(ConfigError, match=message):
        load_config("demo", override)
