from mrp_suite.storage.bundled import list_bundled_models


def test_models_command_lists_each_model_with_its_framework(mrp):
    header, *rows = (line.split() for line in mrp("models").stdout.splitlines())
    assert header[:3] == ["name", "framework", "languages"]
    assert [row[:3] for row in rows] == [[name, *name.split("-")[:2]] for name in list_bundled_models()]


def test_models_command_prints_a_card(mrp):
    assert "| Terms |" in mrp("models", "eds-eng").stdout
    assert "'eds' is not one of" in mrp("models", "eds", status=2).stderr
