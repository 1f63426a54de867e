"""Plugin lookup by kind and name. A plugin is imported only when it is loaded."""

import importlib
import pkgutil
import sys
from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from mrp_suite.errors import PluginError, UsageError, format_suggestion

PLUGIN_KINDS = (
    "framework", "format", "metric", "parser", "encoder", "aligner", "word_aligner", "projector", "tagger",
    "recipe",
)  # fmt: skip

# The classes decorated with `register`, by kind and name. They take precedence over entry points.
_registered_plugins: dict[str, dict[str, type]] = {kind: {} for kind in PLUGIN_KINDS}

# Reading the metadata of every installed package is slow, so it is done once for all kinds.
_get_all_entry_points = cache(entry_points)


@cache
def _get_entry_points(kind: str) -> dict[str, EntryPoint]:
    selected = _get_all_entry_points().select(group=f"mrp_suite.{kind}s")
    return {entry_point.name: entry_point for entry_point in selected}


def register[T: type](kind: str, name: str) -> Callable[[T], T]:
    """Return a class decorator that registers a plugin, for modules passed to `--include-package`.

    Raises:
        PluginError: `kind` is not in `PLUGIN_KINDS`.
    """
    if kind not in PLUGIN_KINDS:
        raise PluginError(f"unknown plugin kind {kind!r}; {format_suggestion(kind, PLUGIN_KINDS)}")

    def add_plugin(plugin: T) -> T:
        _registered_plugins[kind][name] = plugin
        return plugin

    return add_plugin


def list_names(kind: str) -> list[str]:
    """Return the sorted names of all plugins of one kind."""
    return sorted({*_get_entry_points(kind), *_registered_plugins[kind]})


def get_import_path(kind: str, name: str) -> str:
    """Return the `module:Class` path of a plugin, without importing it."""
    if plugin := _registered_plugins[kind].get(name):
        return f"{plugin.__module__}:{plugin.__qualname__}"
    return _get_entry_points(kind)[name].value


def load(kind: str, name: str) -> Any:
    """Import and return the class of a plugin.

    Raises:
        UsageError: No plugin of this `kind` has this `name`.
        PluginError: Importing the plugin raised an exception.
    """
    if name in _registered_plugins[kind]:
        return _registered_plugins[kind][name]
    if name not in _get_entry_points(kind):
        raise UsageError(f"unknown {kind} {name!r}; {format_suggestion(name, list_names(kind))}")
    try:
        return _get_entry_points(kind)[name].load()
    except Exception as error:
        raise PluginError(f"cannot load {kind} {name!r}: {type(error).__name__}: {error}") from error


def include_package(name: str) -> None:
    """Import a module, or a package and its submodules, so that their `register` decorators run.

    The working directory is appended to `sys.path`.

    Raises:
        PluginError: An import raised an exception.
    """
    working_directory = str(Path.cwd())
    if working_directory not in sys.path:
        sys.path.append(working_directory)
    try:
        package = importlib.import_module(name)
        for module in pkgutil.walk_packages(getattr(package, "__path__", []), f"{name}."):
            if not module.name.endswith(".__main__"):
                importlib.import_module(module.name)
    except Exception as error:
        raise PluginError(f"cannot import {name!r}: {type(error).__name__}: {error}") from error
