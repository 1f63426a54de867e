"""The options common to all metrics, and the declaration of metric-specific ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import NoneType, SimpleNamespace
from typing import Any, NamedTuple, get_args, get_type_hints

from mrp_suite import registry
from mrp_suite.errors import PluginError, UsageError, format_suggestion


@dataclass(frozen=True, kw_only=True)
class ScoreOptions:
    """The options that every metric receives.

    A metric declares more in a subclass, which it names in `Metric.options_type`. Each field annotated with
    an `OptionSpec` becomes a keyword of `evaluate` and a flag of `mrp evaluate`. It needs a default and the
    type `bool`, `int`, `float` or `str`, optionally with `| None`.
    """

    #: A multiplier of the default step budget of one search.
    effort: float = 1.0
    #: Whether to fill `PairScore.errors`.
    errors: bool = False
    #: Whether to add fine-grained parts to `PairScore.counts`.
    breakdown: bool = False
    #: Whether to fill `PairScore.findings`.
    analysis: bool = False


class OptionSpec(NamedTuple):
    """The `Annotated` metadata that declares a field of a `ScoreOptions` subclass as an option."""

    #: A lower-case phrase without a final period.
    description: str
    metavar: str | None = None
    #: Whether the option configures the error analysis, and so is invalid without it.
    requires_analysis: bool = False
    #: Whether the option takes effect in `Metric.normalize_graph`, and so with an external scorer too.
    is_preprocessing: bool = False


class AnalysisOptions(SimpleNamespace):
    """Metric options as keywords. `analysis=AnalysisOptions(name=value)` is `analysis=True, name=value`."""


class MetricOption(NamedTuple):
    """A declared option, as the command line presents it."""

    name: str
    spec: OptionSpec
    value_type: type
    #: Whether None is a valid value.
    is_optional: bool
    default: Any
    #: The metrics that declare it; filled by `collect_metric_options`.
    metric_names: tuple[str, ...] = ()

    @property
    def flag(self) -> str:
        """The command-line flag."""
        return f"--{self.name.replace('_', '-')}"

    @property
    def metavar(self) -> str | None:
        """The placeholder of the value in help texts."""
        return self.spec.metavar

    @property
    def requires_analysis(self) -> bool:
        """Whether the option is valid only with the error analysis."""
        return self.spec.requires_analysis

    @property
    def help(self) -> str:
        """The help text of the flag."""
        default = "" if self.value_type is bool else f" [{self.default}]"
        return f"With {' or '.join(self.metric_names)}: {self.spec.description}{default}."

    def parse(self, value: Any) -> Any:
        """Convert a command-line value: `none` is None if the option is optional."""
        return None if self.is_optional and value == "none" else value

    def __str__(self) -> str:
        return f"{self.name} ({self.flag})"


def get_declared_options(options_type: type[ScoreOptions]) -> dict[str, MetricOption]:
    """Return the options that a subclass of `ScoreOptions` declares, by name."""
    options = {}
    for name, annotation in get_type_hints(options_type, include_extras=True).items():
        match get_args(annotation):
            case (field_type, OptionSpec() as spec, *_):
                members = get_args(field_type) or (field_type,)
                [value_type] = [member for member in members if member is not NoneType]
                options[name] = MetricOption(
                    name, spec, value_type, NoneType in members, getattr(options_type, name)
                )
    return options


def collect_metric_options() -> dict[str, MetricOption]:
    """Import every registered metric, and return their declared options by name."""
    options: dict[str, MetricOption] = {}
    for metric_name in registry.list_names("metric"):
        try:
            metric_type = registry.load("metric", metric_name)
        except PluginError:
            continue  # reported when that metric is selected; it must not disable the others
        for name, option in get_declared_options(metric_type.options_type).items():
            option = options.get(name, option)
            options[name] = option._replace(metric_names=(*option.metric_names, metric_name))
    return options


def parse_metric_flags(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Convert command-line arguments to keywords of `evaluate`, omitting the metric options that are None."""
    options = collect_metric_options()
    return {
        name: options[name].parse(value) if name in options else value
        for name, value in arguments.items()
        if name not in options or value is not None
    }


def select_metric_options(
    metric_name: str, options_type: type[ScoreOptions], values: Mapping[str, Any], analysis: bool
) -> dict[str, Any]:
    """Return the items of `values` that `options_type` declares.

    An option of another metric is dropped if it has its default value.

    Raises:
        UsageError: The metric lacks an option, or an option requires `analysis`.
    """
    declared_options = get_declared_options(options_type)
    for name, value in values.items():
        if name not in declared_options:
            _check_undeclared_option(metric_name, declared_options, name, value)
        elif declared_options[name].requires_analysis and not analysis:
            raise UsageError(f"{declared_options[name]} requires analysis (--analysis)")
    return {name: value for name, value in values.items() if name in declared_options}


def _check_undeclared_option(
    metric_name: str, declared_options: Mapping[str, MetricOption], name: str, value: Any
) -> None:
    option = collect_metric_options().get(name)
    if option is None:
        raise UsageError(
            f"metric {metric_name!r} has no option {name!r}; {format_suggestion(name, declared_options)}"
        )
    if value != option.default:
        raise UsageError(
            f"metric {metric_name!r} has no option {name!r} ({option.flag}); "
            f"it is an option of {', '.join(map(repr, option.metric_names))}"
        )
