"""Typed settings, and plugins built from config sections with a `type` key."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import inspect

from mrp_suite import registry
from mrp_suite.errors import ConfigError, UsageError, format_suggestion

type Section = dict[str, Any]
type Count = Annotated[int, msgspec.Meta(ge=1)]
type Fraction = Annotated[float, msgspec.Meta(ge=0, lt=1)]
type Positive = Annotated[float, msgspec.Meta(gt=0)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The base class of typed config sections. A plugin declares its subclass as `settings_type`."""


def parse_settings[S: Settings](settings_type: type[S], section: Any, config_path: str = "") -> S:
    """Validate `section` and convert it to `settings_type`.

    Args:
        settings_type: The schema.
        section: The decoded JSON or YAML value.
        config_path: The section's dotted key in the config, for error messages.

    Raises:
        ConfigError: `section` is invalid. For an unknown key or value, the message suggests a valid one.
    """
    try:
        # Not strict, because `std.extVar` returns numbers as strings.
        return msgspec.convert(section, settings_type, strict=False)
    except msgspec.ValidationError as error:
        reason, _, error_path = str(error).partition(" - at `$")
        error_path = error_path.rstrip("`")
        valid_names = _iter_valid_names(inspect.type_info(settings_type), re.findall(r"\.(\w+)", error_path))
        if match := re.fullmatch(r"Object contains unknown field `(.*)`", reason):
            reason = f"unknown key {match[1]!r}; {format_suggestion(match[1], valid_names)}"
        elif match := re.fullmatch(r"Invalid enum value '(.*)'", reason):
            reason = f"unknown value {match[1]!r}; {format_suggestion(match[1], valid_names)}"
        full_path = f"{config_path}{error_path}".lstrip(".")
        raise ConfigError(f"{full_path}: {reason}" if full_path else reason) from error


def _iter_valid_names(type_info: inspect.Type, path: list[str]) -> Iterator[str]:
    """Yield the keys or literal values that are valid at `path`, a list of field names below `type_info`."""
    match type_info:
        case inspect.UnionType(types=members) | inspect.TupleType(item_types=members):
            for member in members:
                yield from _iter_valid_names(member, path)
        case inspect.DictType(value_type=member) | inspect.CollectionType(item_type=member):
            yield from _iter_valid_names(member, path)
        case inspect.LiteralType(values=values):
            yield from map(str, values)
        case inspect.StructType(fields=fields):
            for field in fields:
                if not path:
                    yield field.encode_name
                elif field.encode_name == path[0]:
                    yield from _iter_valid_names(field.type, path[1:])


def resolve_plugin(kind: str, section: Section | str, config_path: str = "") -> tuple[Any, Settings]:
    """Load the plugin class that `section` names, and validate its settings.

    Args:
        kind: The plugin kind, such as `parser`.
        section: The plugin's name as `type`, with its settings; or only the name, for the defaults.
        config_path: The section's dotted key in the config, for error messages.

    Returns:
        The class and its settings.

    Raises:
        ConfigError: The plugin is unknown, or its settings are invalid.
    """
    fields = {"type": section} if isinstance(section, str) else dict(section)
    name = fields.pop("type", None)
    config_path = config_path or kind
    if not isinstance(name, str):
        raise ConfigError(
            f"{config_path}: needs a 'type'; {format_suggestion('', registry.list_names(kind))}"
        )
    try:
        plugin_type = registry.load(kind, name)
    except UsageError as error:
        raise ConfigError(f"{config_path}: {error}") from error
    return plugin_type, parse_settings(plugin_type.settings_type, fields, config_path)


def build(kind: str, section: Section | str, *arguments: Any) -> Any:
    """Construct the plugin that `section` describes, as `cls(settings, *arguments)`; see `resolve_plugin`."""
    plugin_type, settings = resolve_plugin(kind, section)
    return plugin_type(settings, *arguments)
