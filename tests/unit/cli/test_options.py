"""Option handling that all commands share."""

import click
import pytest

from mrp_suite.cli import COMMANDS, main


@pytest.mark.parametrize("name", COMMANDS)
def test_repeated_single_valued_option_is_rejected(mrp, name):
    command = main.get_command(click.Context(main), name)
    if isinstance(command, click.Group):
        leaf_commands = {(name, leaf_name): leaf for leaf_name, leaf in command.commands.items()}
    else:
        leaf_commands = {(name,): command}
    for command_path, leaf in leaf_commands.items():
        for option in leaf.params:
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag or option.count):
                values = ["1"] * option.nargs
                result = mrp(*command_path, option.opts[0], *values, option.opts[-1], *values, status=2)
                assert option.opts[-1] in result.stderr and "more than once" in result.stderr


def test_repeated_flag_and_option_name_as_a_value_are_accepted(mrp):
    assert mrp("data", "list", "ucca-eng", "--urls", "--urls").stdout.startswith("https://")
    assert "more than once" not in mrp("convert", "a.mrp", "b.mrp", "--to", "--to", status=2).stderr


def test_metric_options_become_flags(mrp):
    evaluate_help, compare_help = (mrp(name, "--help").stdout for name in ("evaluate", "compare"))
    assert "--no-wiki" in evaluate_help and "--no-wiki" in compare_help
    assert "--synonym-model" in evaluate_help and "--synonym-model" not in compare_help


def test_word_alignment_directions_are_listed(mrp):
    assert "--direction []" not in mrp("align-words", "--help").stdout
    assert "is not one of '" in mrp("align-words", "pairs.tsv", "--direction", "sideways", status=2).stderr
