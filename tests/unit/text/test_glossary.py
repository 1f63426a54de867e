import pytest

from mrp_suite.errors import DataError
from mrp_suite.graph import Token
from mrp_suite.text.glossary import apply_glossary, read_glossary
from mrp_suite.text.sentences import Sentence


@pytest.fixture
def parse_glossary(tmp_path):
    def parse(text):
        (tmp_path / "glosses.json").write_text(text, "utf-8")
        return read_glossary(tmp_path / "glosses.json")

    return parse


@pytest.mark.parametrize("word", ["Käse", " käse ", "Ka\u0308se"])
@pytest.mark.parametrize("form", ["Käse", "Ka\u0308se"])
def test_lookup_ignores_whitespace_case_and_unicode_form(parse_glossary, word, form):
    sentence = Sentence("1", "deu", form, [Token(form, 0, len(form), form)])
    [token] = apply_glossary(sentence, parse_glossary(f'{{"de": {{"{word}": " cheese "}}}}')).tokens
    assert token.lemma == "cheese"


def test_case_conflict_is_reported(parse_glossary, caplog):
    assert parse_glossary('{"deu": {"Essen": "food", "essen": "eat"}}') == {"deu": {"essen": "eat"}}
    assert "'essen' (deu) is 'eat', not 'food'" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "the glossary is empty"),
        ('{"Hund": "dog"}', "not a glossary such as"),
        ('{"deu": {"Hund": "dog",}}', "trailing comma"),
        ('{"deu": {"Hund": null}}', "the gloss of 'Hund'"),
        ('{"German": {"Hund": "dog"}}', "'German' is not a language code"),
    ],
)
def test_error_names_file_and_reason(parse_glossary, text, message):
    with pytest.raises(DataError, match=rf"glosses\.json: .*{message}"):
        parse_glossary(text)
