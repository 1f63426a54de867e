"""The documentation's links, and its lists of commands and config keys."""

import re

import pytest
from msgspec import inspect

from mrp_suite.cli import COMMANDS
from mrp_suite.config.schema import Config
from support.documentation import PAGES, ROOT, get_page_name


def get_heading_ids(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def iter_field_names(type_info):
    for field in getattr(type_info, "fields", ()):
        yield field.encode_name
        yield from iter_field_names(field.type)


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_doc_links_resolve(page):
    broken_links = []
    for path, fragment in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (fragment and fragment not in get_heading_ids(target)):
            broken_links.append(f"{path}#{fragment}")
    assert broken_links == []


def test_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_every_command_is_documented():
    text = (ROOT / "docs/commands.md").read_text("utf-8")
    assert re.findall(r"(?m)^\| `([a-z-]+)[ `]", text) == list(COMMANDS)


def test_every_config_key_is_documented():
    text = (ROOT / "docs/configs.md").read_text("utf-8")
    keys = iter_field_names(inspect.type_info(Config))
    assert [key for key in keys if not re.search(rf"[`.]{key}[`.]", text)] == []
