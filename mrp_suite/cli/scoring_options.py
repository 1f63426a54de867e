"""Options of the commands that score graphs, including those that the installed metrics declare."""

from collections.abc import Callable

import click

from mrp_suite.cli import options
from mrp_suite.scoring.evaluation import SCORERS
from mrp_suite.scoring.options import MetricOption, collect_metric_options
from mrp_suite.scoring.pairing import PAIRING_MODES
from mrp_suite.scoring.significance import DEFAULT_SAMPLE_COUNT

type CommandDecorator = Callable[[Callable[..., None]], Callable[..., None]]

pair_by = click.option(
    "--pair-by",
    type=click.Choice(PAIRING_MODES),
    help="How gold and system graphs are paired [id, or order if a file has no ids].",
)
_COMMON_OPTIONS: list[CommandDecorator] = [
    click.option(
        "--metric", default="mrp", metavar="NAME", help="mrp, smatch, ucca, ucca-semeval, edm or sdp [mrp]."
    ),
    pair_by,
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
    click.option(
        "--scorer",
        type=click.Choice(SCORERS),
        default=SCORERS[0],
        help="The implementation to use [builtin].",
    ),
    click.option(
        "--effort",
        default="normal",
        metavar="LEVEL",
        help="The search budget for each pair: quick, normal, thorough, or a multiple of normal.",
    ),
    click.option(
        "--workers", type=click.IntRange(min=1), default=1, metavar="N", help="The number of processes [1]."
    ),
    click.option(
        "--samples",
        type=click.IntRange(min=1),
        default=DEFAULT_SAMPLE_COUNT,
        metavar="N",
        help=f"The number of resamples [{DEFAULT_SAMPLE_COUNT}].",
    ),
    click.option(
        "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="The seed for resampling [0]."
    ),
    options.input_format,
]


def add_scoring_options(*, supports_analysis: bool) -> CommandDecorator:
    """Return a decorator that adds the common options and those of all metrics to a command.

    Args:
        supports_analysis: If false, omit the metric options that only affect `--analysis`.
    """
    metric_options = [
        _build_click_option(option)
        for option in collect_metric_options().values()
        if supports_analysis or not option.requires_analysis
    ]

    def decorate_command(function: Callable[..., None]) -> Callable[..., None]:
        for add_option in reversed([*_COMMON_OPTIONS, *metric_options]):
            function = add_option(function)
        return function

    return decorate_command


def _build_click_option(option: MetricOption) -> CommandDecorator:
    if option.value_type is bool:
        return click.option(option.flag, option.name, is_flag=True, default=None, help=option.help)
    return click.option(
        option.flag, option.name, type=option.value_type, metavar=option.metavar, help=option.help
    )
