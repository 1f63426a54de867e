"""Plugin registration and lookup."""

from importlib.metadata import EntryPoint

import pytest

from mrp_suite import registry
from support.tiny_models import get_sample_path

PLUGIN_SOURCE = """
from mrp_suite.formats import Format
from mrp_suite.registry import register

@register("format", "ids")
class Ids(Format):
    def write(self, graphs, stream, dropped_counts):
        stream.writelines(graph.id + "\\n" for graph in graphs)
"""


@pytest.mark.slow
def test_all_built_in_plugins_load(mrp):
    listing = mrp("plugins").stdout
    assert "ERROR" not in listing
    assert {line.split()[0] for line in listing.splitlines()} == set(registry.PLUGIN_KINDS)


def test_plugin_import_error_is_listed_with_other_plugins(mrp, monkeypatch):
    monkeypatch.setitem(
        registry._get_entry_points("format"), "bad", EntryPoint("bad", "missing_module:Bad", "x")
    )
    listing = mrp("plugins", "format").stdout
    assert "No module named 'missing_module'" in listing
    assert "MrpFormat" in listing


def test_include_package_registers_decorated_plugins(mrp, tmp_path, monkeypatch):
    (tmp_path / "my_formats.py").write_text(PLUGIN_SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry._registered_plugins, "format", {})
    mrp("convert", get_sample_path("ucca", "dev"), tmp_path / "out.ids", "--include-package", "my_formats")
    assert (tmp_path / "out.ids").read_text().startswith("dev-01\ndev-02\n")
    assert "cannot import 'absent'" in mrp("plugins", "--include-package", "absent", status=1).stderr


def test_unknown_names_get_a_suggestion(mrp):
    assert "did you mean 'train'" in mrp("trian", status=2).stderr
    assert (
        "did you mean 'mrp'" in mrp("convert", get_sample_path("ucca"), "-", "--to", "mrpp", status=2).stderr
    )
