"""`mrp show` as PDF and TikZ."""

import gzip
import shutil
import subprocess
from pathlib import Path

import pytest
from matplotlib import font_manager

from mrp_suite import Anchor, Edge, Graph, Node, write
from support.visualization import load_sample_graphs

SPECIAL_CHARACTERS = r"""a_b #1 $x$ 50% {\input{absent}} ~^&|"q" <<--,,>>?!:;"""

pytestmark = pytest.mark.slow
needs_pdftotext = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler's pdftotext")


@pytest.fixture(autouse=True)
def _change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_labeled_graph(*labels):
    """Write `graph.mrp`, with a chain of dashed edges through a node for each of `labels`."""
    edges = [Edge(index, index + 1, "A", None, ["remote"], [True]) for index in range(len(labels) - 1)]
    write([Graph("1", nodes=[Node(*item) for item in enumerate(labels)], edges=edges)], "graph.mrp")


def extract_pdf_text(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True).stdout.decode()


@needs_pdftotext
def test_pdf_has_a_page_for_each_graph(mrp):
    write(graphs := load_sample_graphs()[::8], "graphs.mrp")
    mrp("show", "graphs.mrp", "-o", "graphs.pdf")
    *pages, _ = extract_pdf_text("graphs.pdf").split("\f")
    for graph, page in zip(graphs, pages, strict=True):
        assert graph.input in page and all((node.label or "") in page for node in graph.nodes)


@needs_pdftotext
def test_pdf_keeps_special_and_non_latin_characters_as_text(mrp):
    write_labeled_graph(*(labels := [SPECIAL_CHARACTERS, "přesedlává", "Ελλάδα", "Москва", "שלום"]))
    mrp("show", "graph.mrp", "-o", "graph.pdf")
    text = extract_pdf_text("graph.pdf")
    assert [label for label in labels if label not in text] == []
    assert b"/Type3" not in Path("graph.pdf").read_bytes()


@needs_pdftotext
def test_pdf_falls_back_to_a_system_font(mrp):
    if not shutil.which("fc-list") or not subprocess.check_output(["fc-list", ":lang=zh"]):
        pytest.skip("needs a Chinese font")
    write_labeled_graph("北京 city")
    assert "font" not in mrp("show", "graph.mrp", "-o", "graph.pdf").stderr
    assert "北京 city" in extract_pdf_text("graph.pdf")


@pytest.mark.filterwarnings("error:Glyph .* missing")
def test_pdf_uses_the_regular_font_for_a_script_without_italics(mrp):
    write([Graph("1", input="مرحبا", nodes=[Node(0, anchors=[Anchor(0, 5)])])], "graph.mrp")
    assert b"LastResort" not in mrp("show", "graph.mrp", "--to", "pdf").stdout_bytes


def test_pdf_with_a_character_that_no_font_has_is_an_error(mrp, monkeypatch):
    Path("corrupt.ttf").write_text("not a font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: ["corrupt.ttf"])
    write_labeled_graph("猫")
    assert "猫 (U+732B)" in mrp("show", "graph.mrp", "-o", "graph.pdf", status=1).stderr
    assert not Path("graph.pdf").exists()


def test_pdf_is_identical_in_a_compressed_file_and_on_standard_output(mrp):
    write_labeled_graph("owl")
    mrp("show", "graph.mrp", "-o", "graph.pdf.gz")
    content = gzip.decompress(Path("graph.pdf.gz").read_bytes())
    assert content.startswith(b"%PDF") and content == mrp("show", "graph.mrp", "--to", "pdf").stdout_bytes


def test_tikz_keeps_non_latin_characters(mrp):
    write_labeled_graph("北京", "Москва")
    tikz = mrp("show", "graph.mrp", "--to", "tikz").stdout
    assert r"\textbf{北京}" in tikz and r"\textbf{Москва}" in tikz


def test_tikz_above_the_size_limit_of_tex_is_an_error(mrp):
    write_labeled_graph("x" * 3000)
    assert "too large for TeX" in mrp("show", "graph.mrp", "--to", "tikz", status=1).stderr


@needs_pdftotext
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with TikZ")
def test_tikz_compiles_and_keeps_special_characters(mrp):
    write_labeled_graph(SPECIAL_CHARACTERS, "“cafe\u0301” — 'a' `b`")
    mrp("show", "graph.mrp", "--gold", "graph.mrp", "-o", "graph.tex")
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{tikz}\begin{document}\input{graph}\end{document}"
    )
    process = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], capture_output=True)
    assert process.returncode == 0, process.stdout.decode(errors="replace")
    assert extract_pdf_text("paper.pdf").count(SPECIAL_CHARACTERS) == 2
