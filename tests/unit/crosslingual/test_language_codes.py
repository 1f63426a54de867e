import pytest
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES as NLLB_CODES

from mrp_suite.crosslingual.language_codes import find_language_code
from mrp_suite.errors import UsageError
from mrp_suite.utils.languages import normalize_language_code


def test_every_nllb_language_gets_its_exact_code():
    languages = [code[:3] for code in NLLB_CODES]
    actual = [find_language_code(normalize_language_code(code), NLLB_CODES, "nllb")[:3] for code in languages]
    assert actual == languages


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("nor", "nob_Latn"),
        ("pus", "pbt_Arab"),
        ("que", "quy_Latn"),
        ("fas", "pes_Arab"),
        ("ara", "arb_Arab"),
        ("aze", "azj_Latn"),
        ("kur", "kmr_Latn"),
        ("msa", "zsm_Latn"),
        ("fil", "tgl_Latn"),
        ("cmn", "zho_Hans"),
        ("zh-TW", "zho_Hant"),
        ("ace", "ace_Latn"),
    ],
)
def test_macrolanguage_or_synonym_gets_the_standard_variety(language, expected):
    assert find_language_code(language, NLLB_CODES, "nllb") == expected


@pytest.mark.parametrize(("language", "code"), [("yue", "zh"), ("ary", "arb_Arab"), ("nno", "nob_Latn")])
def test_related_language_is_rejected(language, code):
    with pytest.raises(UsageError, match=f"does not support the language {language}"):
        find_language_code(language, [code], "model")
