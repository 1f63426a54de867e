"""The `mrp` command. Each subcommand has a module here, which is imported only when it runs."""

import errno
import importlib
from typing import Any, NamedTuple

import click

from mrp_suite.errors import MrpError, UsageError, format_suggestion
lazy from mrp_suite.cli.process import configure_allocator, configure_logging, exit_on_termination_signal
lazy from mrp_suite.registry import include_package


class CommandSpec(NamedTuple):
    """A subcommand's function, and its summary, which is here so that `mrp --help` imports no subcommand."""

    function_name: str
    summary: str


COMMANDS = {
    "train": CommandSpec("train_model", "Train a parser from a config."),
    "predict": CommandSpec("predict_graphs", "Parse text with a trained model."),
    "upload": CommandSpec("upload_to_hub", "Upload a model to the Hugging Face hub."),
    "serve": CommandSpec("serve_models", "Serve models over HTTP."),
    "calibrate": CommandSpec("calibrate_confidence", "Calibrate a model's confidence on gold graphs."),
    "evaluate": CommandSpec("evaluate_system", "Score system graphs against gold graphs."),
    "compare": CommandSpec("compare_systems", "Test whether two systems differ significantly."),
    "ensemble": CommandSpec("merge_outputs", "Merge the outputs of several parsers by voting."),
    "convert": CommandSpec("convert_graphs", "Convert graphs from one format to another."),
    "validate": CommandSpec("validate_graphs", "Check graphs against their framework's constraints."),
    "stats": CommandSpec("print_statistics", "Print the statistics of a corpus."),
    "show": CommandSpec("show_graphs", "Draw graphs as DOT, SVG or an HTML page."),
    "oracle": CommandSpec("run_oracle", "Write the graphs that a parser's oracle reconstructs."),
    "align": CommandSpec("align_nodes", "Align the nodes of graphs to tokens."),
    "align-words": CommandSpec("align_words", "Align the words of sentences and their translations."),
    "project": CommandSpec("project_graphs", "Project graphs onto translations of their sentences."),
    "experiment": CommandSpec("launch_experiment", "Run a cross-lingual experiment, and write its table."),
    "submit": CommandSpec("build_submission", "Validate and package system outputs for the shared task."),
    "companion": CommandSpec("build_companion", "Annotate raw text with tokens, lemmas and tags."),
    "data": CommandSpec("manage_corpora", "List and download open corpora."),
    "add-lexicon": CommandSpec("add_model_lexicon", "Add a lexicon to a trained model."),
    "config": CommandSpec("manage_configs", "Show resolved configs, and import AllenNLP configs."),
    "cache": CommandSpec("manage_cache", "Inspect or clear the encoder cache."),
    "models": CommandSpec("list_models", "List the models that come with the package."),
    "plugins": CommandSpec("list_plugins", "List the installed plugins."),
}


def _include_packages(_context: click.Context, _option: click.Parameter, packages: tuple[str, ...]) -> None:
    for package in packages:
        include_package(package)


_INCLUDE_PACKAGE_OPTION = click.Option(
    ["--include-package"],
    multiple=True,
    metavar="MODULE",
    is_eager=True,
    expose_value=False,
    callback=_include_packages,
    help="Import a module or package that registers plugins.",
)


def _reject_repeated_options(command: click.Command, parent: click.Context, arguments: list[str]) -> None:
    """Raise a usage error for a single-valued option that is repeated; click would keep only the last."""
    context = click.Context(command, parent, command.name, resilient_parsing=True)
    _, remaining_arguments, parameters = command.make_parser(context).parse_args(list(arguments))
    seen_options: dict[str | None, click.Option] = {}
    for option in parameters:
        if not isinstance(option, click.Option) or option.multiple or option.count:
            continue
        previous_option = seen_options.get(option.name)
        is_same_flag = option.is_flag and not option.secondary_opts and previous_option is option
        if previous_option and not is_same_flag:
            names = dict.fromkeys([*previous_option.opts, *option.opts, *option.secondary_opts])
            raise UsageError(f"the option {'/'.join(names)} takes one value, but was given more than once")
        seen_options[option.name] = option
    if (
        isinstance(command, click.Group)
        and remaining_arguments
        and remaining_arguments[0] in command.commands
    ):
        _reject_repeated_options(command.commands[remaining_arguments[0]], context, remaining_arguments[1:])


class _LazyGroup(click.Group):
    """Imports subcommands on demand, and converts the library's errors to messages and exit statuses."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            ctx.fail(f"unknown command {cmd_name!r}; {format_suggestion(cmd_name, COMMANDS)}")
        module = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = getattr(module, COMMANDS[cmd_name].function_name)
        for leaf_command in command.commands.values() if isinstance(command, click.Group) else [command]:
            if _INCLUDE_PACKAGE_OPTION not in leaf_command.params:
                leaf_command.params.append(_INCLUDE_PACKAGE_OPTION)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _reject_repeated_options(command, ctx, arguments)
        return name, command, arguments

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, spec.summary) for name, spec in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        configure_allocator()
        configure_logging()
        try:
            with exit_on_termination_signal():
                return super().invoke(ctx)
        except (MrpError, OSError) as error:
            if isinstance(error, OSError) and error.errno == errno.EPIPE:
                raise  # click exits silently when a reader such as `head` closes the pipe
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mrp-suite")
def main() -> None:
    """Train, run and score meaning representation parsers."""
