"""Configs: loading their files, and validating their sections against typed settings."""

from mrp_suite.config.settings import (
    Count,
    Fraction,
    Positive,
    Section,
    Settings,
    build,
    parse_settings,
    resolve_plugin,
)

__all__ = [
    "Count",
    "Fraction",
    "Positive",
    "Section",
    "Settings",
    "build",
    "parse_settings",
    "resolve_plugin",
]
