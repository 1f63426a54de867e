import json

import pytest

from mrp_suite.config.allennlp import import_config
from support.tiny_models import get_sample_path

ALLENNLP_CONFIG = """
local bert = { type: 'bert-pretrained', pretrained_model: std.extVar('ENCODER') };
{
  train_data_path: std.extVar('GRAPHS'),
  validation_data_path: std.extVar('GRAPHS'),
  dataset_reader: { type: std.extVar('FRAMEWORK') + '_reader_conll2019', token_indexers: { tokens: bert } },
  iterator: { type: 'bucket', batch_size: std.parseInt('3') },
  model: {
    type: 'transition_parser_' + std.extVar('FRAMEWORK'),
    text_field_embedder: { tokens: bert { requires_grad: true } },
    word_dim: 16, hidden_dim: 12, num_layers: 2, action_dim: 7,
    input_dropout: 0.1, layer_dropout_probability: 0.3, recurrent_dropout_probability: 0.5,
    custom_module: { switch: true },
  },
  trainer: {
    num_epochs: 2, cuda_device: 3, grad_norm: 4,
    optimizer: {
      type: 'adam', lr: 0.004,
      parameter_groups: [
        [['bert_model'], { lr: 2e-5, eps: 0.1 }], [['bias$'], { lr: 1 }], [['^(?!.*bert)'], {}],
      ],
    },
    learning_rate_scheduler: { type: 'slanted_triangular', num_steps_per_epoch: 9, gradual_unfreezing: true },
  },
}
"""


@pytest.fixture
def write_allennlp_config(tmp_path, monkeypatch):
    def write_config(patch="{}", framework="ucca", encoder="bert-base-cased"):
        for name, value in {
            "FRAMEWORK": framework,
            "ENCODER": encoder,
            "GRAPHS": get_sample_path(framework, "dev"),
        }.items():
            monkeypatch.setenv(name, str(value))
        (tmp_path / "old.jsonnet").write_text(f"{ALLENNLP_CONFIG} + {patch}")
        return str(tmp_path / "old.jsonnet")

    return write_config


def test_settings_are_converted(write_allennlp_config):
    config = import_config(write_allennlp_config()).config
    encoder, parser, trainer = config.model.encoder, config.model.tasks["ucca"].parser, config.trainer
    assert (encoder["model_name"], encoder["train_parameters"]) == ("google-bert/bert-base-cased", True)
    expected = {"transitions": "ucca", "item_size": 16, "stack_size": 12, "stack_layers": 2, "action_size": 7}
    assert parser.items() >= (expected | {"dropout": 0.1, "state_dropout": 0.3}).items()
    assert (trainer.num_epochs, trainer.grad_norm, config.data_loader.batch_tokens) == (2, 4, 75)
    groups = [(patterns, group.lr) for patterns, group in trainer.optimizer.parameter_groups]
    assert groups == [((r"^encoder\.",), 2e-5), ((r"^(?!encoder\.)",), None)]
    assert trainer.learning_rate_scheduler.gradual_unfreezing


def test_missing_settings_get_allennlp_defaults(write_allennlp_config):
    trainer = import_config(write_allennlp_config()).config.trainer
    assert (trainer.learning_rate_scheduler.cut_frac, trainer.optimizer.weight_decay) == (0.1, 0)
    minimal = import_config(write_allennlp_config("{trainer: {}}")).config.trainer
    assert (minimal.learning_rate_scheduler.type, minimal.learning_rate_scheduler.cut_frac) == ("constant", 0)
    assert minimal.optimizer.encoder_lr == minimal.optimizer.lr == 1e-3


def test_each_dropped_setting_is_reported(mrp, write_allennlp_config):
    lines = mrp("config", "import", write_allennlp_config()).stderr.splitlines()
    assert {line.split()[1].rstrip(":") for line in lines if line.startswith("Dropped")} == {
        "dataset_reader.type",
        "dataset_reader.token_indexers.tokens.type",
        "dataset_reader.token_indexers.tokens.pretrained_model",
        "iterator.type",
        "model.custom_module.switch",
        "model.recurrent_dropout_probability",
        "trainer.cuda_device",
        "trainer.learning_rate_scheduler.num_steps_per_epoch",
        "trainer.optimizer.parameter_groups.0.eps",
        "trainer.optimizer.parameter_groups.1",
    }
    assert "Changed iterator.batch_size: 3 sentences become 75 tokens" in lines


@pytest.mark.parametrize("framework", ["ucca", "eds"])
def test_imported_config_trains(mrp, write_allennlp_config, tiny_encoder, tmp_path, framework):
    mrp(
        "config",
        "import",
        write_allennlp_config(framework=framework, encoder=tiny_encoder),
        "-o",
        tmp_path / "new.json",
    )
    result = mrp("train", tmp_path / "new.json", "-s", tmp_path / "run")
    assert json.loads(result.stdout)["training_epochs"] == 2
    assert "No trainable parameter" not in result.stderr


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        ("{model+: {type: 'transition_parser_amr'}}", "not one of transition_parser_ucca"),
        ("{model: 3}", "model.type is ''"),
        ("{model+: {text_field_embedder: {tokens: {type: 'embedding'}}}}", "use the BERT config"),
        ("{model+: {hidden_dim: 'wide'}}", "stack_size: Expected `int`"),
        ("{iterator: {batch_size: 0}}", "iterator.batch_size: Expected `int` >= 1"),
        ("{trainer: {optimizer: {parameter_groups: [[['('], {}]]}}}", "parameter_groups: '('"),
        ("{random_seed: std.extVar('NEVER_SET')}", "not defined: NEVER_SET"),
    ],
)
def test_unsupported_config_gives_error_message(mrp, write_allennlp_config, tmp_path, patch, message):
    result = mrp("config", "import", write_allennlp_config(patch), "-o", tmp_path / "new.json", status=2)
    assert message in result.stderr and not (tmp_path / "new.json").exists()
