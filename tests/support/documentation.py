"""The documentation pages, and the extraction of their code blocks and commands."""

import re
import shlex
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*.md"))]
_CODE_BLOCK_PATTERN = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$|^\n((?:    [^\n]*\n)+)")
# A command ends with its line, unless the line break is quoted or escaped.
_COMMAND_PATTERN = re.compile(r"(?m)^ *(?:mrp|torchrun .*? -m mrp_suite) ((?:'[^']*'|\\\n|[^'\n])*)")
_SHELL_OPERATORS = {"|", "&&"}


def get_page_name(page):
    """Return the path of `page` relative to the repository."""
    return page.relative_to(ROOT).as_posix()


def extract_code_blocks(page, *languages):
    """Return the code blocks in `languages`; the language of an indented block is the empty string."""
    matches = _CODE_BLOCK_PATTERN.findall(page.read_text("utf-8"))
    return [fenced or indented for language, fenced, indented in matches if language in languages]


def extract_commands(page):
    """Yield the arguments of each `mrp` command, in order."""
    for block in extract_code_blocks(page, "sh", ""):
        for line in _COMMAND_PATTERN.findall(block):
            words = shlex.split(line.replace("\\\n", " "), comments=True)
            first_arguments, *chained_commands = (
                list(group)
                for is_operator, group in groupby(words, _SHELL_OPERATORS.__contains__)
                if not is_operator
            )
            yield first_arguments
            yield from (command[1:] for command in chained_commands if command[0] == "mrp")
