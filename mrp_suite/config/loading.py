"""Loading configs by AllenNLP's conventions: jsonnet, environment variables and dotted overrides."""

import json
import os
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import rjsonnet
import yaml
from msgspec.structs import replace

from mrp_suite.config.schema import Config, TaskConfig, list_corpora
from mrp_suite.config.settings import Section, Settings, parse_settings, resolve_plugin
from mrp_suite.errors import ConfigError, format_suggestion
from mrp_suite.utils.files import open_text


def _get_builtin_directory() -> Path:
    return Path(str(files("mrp_configs")))


def list_builtin_configs() -> list[str]:
    """Return the names of the built-in configs, such as `tupa/ucca`, in sorted order."""
    directory = _get_builtin_directory()
    return sorted(
        path.relative_to(directory).with_suffix("").as_posix() for path in directory.rglob("*.jsonnet")
    )


def load_config(name: str, *overrides: str | Section) -> Config:
    """Read and resolve a config.

    Args:
        name: A jsonnet, JSON or YAML file, or the name of a built-in config.
        overrides: Objects or jsonnet strings with nested or dotted keys, applied in order.

    Raises:
        ConfigError: The config is missing or invalid.
    """
    return resolve_config(read_config(name), *overrides)


def read_config(name: str) -> Section:
    """Read a file or a built-in config, without validating its keys.

    Raises:
        ConfigError: There is no such config, or it has a syntax error.
    """
    path = Path(name)
    if path.is_dir() or not path.exists():
        if name not in (builtin_names := list_builtin_configs()):
            suggestion = format_suggestion(name, builtin_names)
            raise ConfigError(f"{name!r} is neither a file nor a built-in config; {suggestion}")
        path = _get_builtin_directory() / f"{name}.jsonnet"
    with open_text(path) as stream:
        text = stream.read()
    if path.suffix.lower() not in (".yaml", ".yml"):
        return _require_mapping(_evaluate_jsonnet(str(path), text), name)  # JSON is a subset of jsonnet
    try:
        return _require_mapping(yaml.load(text, _YamlLoader), name)
    except yaml.YAMLError as error:
        raise ConfigError(f"{name}: {error}") from error


def apply_overrides(raw_config: Section, *overrides: str | Section) -> Section:
    """Merge `overrides` into `raw_config` in place, and return it."""
    for override in overrides:
        _merge_override(raw_config, _parse_override(override) if isinstance(override, str) else override)
    return raw_config


def resolve_config(raw_config: Section, *overrides: str | Section) -> Config:
    """Apply `overrides` to `raw_config` in place, validate it, and fill in all defaults, the plugins' too.

    Raises:
        ConfigError: The config is invalid.
    """
    apply_overrides(raw_config, *overrides)
    _check_raw_config(raw_config)
    config = parse_settings(Config, raw_config)
    _check_data_paths(config)
    tasks = {
        name: replace(
            task,
            framework=_fill_plugin_defaults("framework", task.framework, f"model.tasks.{name}.framework"),
            parser=_fill_plugin_defaults("parser", task.parser, f"model.tasks.{name}.parser"),
        )
        for name, task in config.model.tasks.items()
    }
    encoder = _fill_plugin_defaults("encoder", config.model.encoder, "model.encoder")
    aligner = _fill_plugin_defaults("aligner", config.dataset_reader.aligner, "dataset_reader.aligner")
    return replace(
        config,
        model=replace(config.model, encoder=encoder, tasks=tasks),
        dataset_reader=replace(config.dataset_reader, aligner=aligner),
    )


def override_language(config: Config, language: str | None) -> Config:
    """Return `config` with `language` as the only language of every task; unchanged if it is None."""
    if language is None:
        return config
    tasks = {name: replace(task, languages=[language]) for name, task in config.model.tasks.items()}
    return replace(config, model=replace(config.model, tasks=tasks))


def dump_config(config: Settings) -> str:
    """Serialize `config` as indented JSON."""
    return msgspec.json.format(msgspec.json.encode(config)).decode()


def _check_raw_config(raw_config: Section) -> None:
    """Report the errors for which the schema's messages would be unclear."""
    if "recipes" in raw_config:
        raise ConfigError("this is the config of an experiment; run it with `mrp experiment`")
    model = raw_config.get("model")
    if isinstance(model, dict) and isinstance(model.get("tasks"), dict):
        for name, task in model["tasks"].items():  # msgspec omits dictionary keys from its messages
            parse_settings(TaskConfig, task, f"model.tasks.{name}")
    if isinstance(paths := raw_config.get("train_data_path"), dict):
        for value in (paths, *paths.values()):
            if isinstance(value, dict) and isinstance(value.get("weight"), int | float):
                raise ConfigError("train_data_path: put a weighted corpus in a list, as [{path, weight}]")


def _check_data_paths(config: Config) -> None:
    for name in config.model.tasks:
        for corpus in list_corpora(config.validation_data_path, name):
            if corpus.weight != 1:
                raise ConfigError(
                    f"validation_data_path: {corpus.path} has weight {corpus.weight}, "
                    "but only training corpora can be weighted"
                )
    values_by_key = {
        "train_data_path": config.train_data_path,
        "validation_data_path": config.validation_data_path,
        "trainer.validation_metric": config.trainer.validation_metric,
    }
    for key, value in values_by_key.items():
        for name in value.keys() - config.model.tasks.keys() if isinstance(value, dict) else ():
            raise ConfigError(f"{key}: unknown task {name!r}; {format_suggestion(name, config.model.tasks)}")


def _fill_plugin_defaults(kind: str, section: Section | str, config_path: str) -> Section:
    _, settings = resolve_plugin(kind, section, config_path)
    name = section if isinstance(section, str) else section["type"]
    return {"type": name, **json.loads(msgspec.json.encode(settings))}


class _YamlLoader(yaml.SafeLoader):
    """Rejects a duplicate key, as jsonnet does. PyYAML would silently keep the last value."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen_keys = []
        for key, _ in node.value:
            if key.value in seen_keys:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats the key {key.value!r}")
            seen_keys.append(key.value)
        return node


def _evaluate_jsonnet(source_name: str, text: str) -> Any:
    variables = {key: value for key, value in os.environ.items() if (key + value).isprintable()}
    import_paths = [str(Path(source_name).parent), str(_get_builtin_directory())]
    try:
        return json.loads(
            rjsonnet.evaluate_snippet(source_name, text, jpathdir=import_paths, ext_vars=variables)
        )
    except RuntimeError as error:
        raise ConfigError(f"{source_name}: {str(error).strip()}") from error


def _require_mapping(value: Any, source_name: str) -> Section:
    if not isinstance(value, dict):
        raise ConfigError(
            f"{source_name}: expected an object, such as {{trainer: {{num_epochs: 3}}}}, "
            f"got {type(value).__name__}"
        )
    return value


def _parse_override(text: str) -> Section:
    try:
        value = _evaluate_jsonnet("--overrides", text)
    except ConfigError as error:
        raise ConfigError(
            f"""{error}\n-o takes JSON here, such as '{{"trainer.num_epochs": 3}}'"""
        ) from error
    return _require_mapping(value, "--overrides")


def _merge_override(section: Section, override: Section) -> None:
    """Merge recursively, where `a.b` means `{a: {b: ...}}`. A changed `type` discards the section's keys."""
    for dotted_key, value in override.items():
        key, _, nested_key = dotted_key.partition(".")
        value = {nested_key: value} if nested_key else value
        if not isinstance(value, dict):
            section[key] = value
            continue
        base = section.get(key)
        if isinstance(base, str) and not key.endswith("_path"):
            base = {"type": base}
        if not isinstance(base, dict) or ("type" in base and value.get("type", base["type"]) != base["type"]):
            base = {}
        section[key] = dict(base)  # a YAML alias may share `base` with other keys
        _merge_override(section[key], value)
