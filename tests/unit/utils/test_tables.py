from mrp_suite.utils.tables import format_markdown_table


def test_cells_are_neither_wrapped_nor_interpreted(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    long_cell = " ".join(["word"] * 100)
    table = format_markdown_table(["[bold]a", ""], [[long_cell, ":smile:"], ["x|y", "1"]])
    header, _, *rows = [[cell.strip() for cell in line[2:-2].split(" | ")] for line in table.splitlines()]
    assert (header, rows) == (["[bold]a", ""], [[long_cell, ":smile:"], [r"x\|y", "1"]])


def test_table_without_rows_has_a_header_and_a_delimiter_row():
    assert format_markdown_table(["a", "b"], []) == "| a | b |\n|---|---|"
