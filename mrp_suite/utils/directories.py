"""The directories of downloaded corpora and cached word vectors."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def get_data_directory() -> Path:
    """Return `$MRP_SUITE_DATA`, by default `mrp-suite/data` in the user's cache directory."""
    return _get_directory("MRP_SUITE_DATA", "data")


def get_cache_directory() -> Path:
    """Return `$MRP_SUITE_CACHE`, by default `mrp-suite/vectors` in the user's cache directory."""
    return _get_directory("MRP_SUITE_CACHE", "vectors")


def _get_directory(environment_variable: str, default_name: str) -> Path:
    path = os.environ.get(environment_variable) or user_cache_path("mrp-suite") / default_name
    return Path(path).expanduser()
