"""The recipes on the real upstream files. A change to a reader can change a digest."""

import os
from pathlib import Path

import pytest

from mrp_suite import registry
from mrp_suite.corpora.fetch import fetch_corpus, find_mismatched_files, load_recipe


@pytest.mark.parametrize("name", registry.list_names("recipe"))
def test_upstream_files_produce_expected_digests(name, tmp_path, monkeypatch):
    if not (mirror_directory := os.environ.get("MRP_SUITE_TEST_MIRROR")):
        pytest.skip("needs the upstream files: set MRP_SUITE_TEST_MIRROR to a mirror directory")
    monkeypatch.setenv("MRP_SUITE_DATA", str(tmp_path))
    recipe = load_recipe(name)
    for source in recipe.sources.values():
        if not Path(source.get_url(mirror_directory)).is_file():
            pytest.skip(f"{source.url} is missing from the mirror")
    assert find_mismatched_files(recipe, fetch_corpus(name, mirror_directory)) == []
