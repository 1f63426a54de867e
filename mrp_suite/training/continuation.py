"""The config with which training continues from a saved model."""

from pathlib import Path

import msgspec

from mrp_suite.config import Section
from mrp_suite.config.loading import list_builtin_configs, read_config
from mrp_suite.storage.bundled import list_bundled_models
lazy from mrp_suite.storage.archive import DESCRIPTION_FILE, load_model
lazy from mrp_suite.storage.hub import is_hub_name


def read_training_config(name: str) -> Section:
    """Read the config `name`; or, if that is a saved model, return a config that continues its training."""
    return _build_continuation_config(name) if _is_model_name(name) else read_config(name)


def _is_model_name(name: str) -> bool:
    path = Path(name).expanduser()
    if path.is_file():
        return name.endswith(".tar.gz")
    if name in list_builtin_configs():
        return False
    return name in list_bundled_models() or is_hub_name(name) or (path / DESCRIPTION_FILE).is_file()


def _build_continuation_config(model_name: str) -> Section:
    model_section = msgspec.to_builtins(load_model(model_name).settings)
    has_adapters = bool(model_section["encoder"].get("adapter_rank"))
    return {
        "model": model_section,
        "initialize_from": model_name,
        "data_loader": {"batch_tokens": 400},
        "trainer": {
            "num_epochs": 10,
            "patience": 4,
            "moving_average": 0.99,
            # About a quarter of the usual rates, so that a small corpus does not overwrite the model.
            "optimizer": {"lr": 5e-4, "encoder_lr": 2e-4 if has_adapters else 1e-5},
        },
    }
