"""Selecting the fonts that a PDF embeds."""

import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from matplotlib import font_manager, get_data_path
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FaceFlags, FT2Font

from mrp_suite.errors import DataError

# These ship with matplotlib. The second adds scripts, such as Hebrew, that the first lacks.
_BUNDLED_FONT_FILES = ("DejaVuSansMono.ttf", "DejaVuSans.ttf")
_MAX_REPORTED_CHARACTERS = 10


def select_font_families(texts: Iterable[str]) -> list[str]:
    """Return font families, in fallback order, that together have a glyph for each character of `texts`.

    Raises:
        DataError: No installed font has one of the characters.
    """
    missing_codes = _get_glyph_codes("".join(texts))
    families: list[str] = []
    for font in _iter_fonts():
        covered_codes = {code for code in missing_codes if font.get_char_index(code)}
        if covered_codes or not families:
            # The cached font list of matplotlib lacks the fonts that were installed after its first use.
            font_manager.fontManager.addfont(str(font.fname))
            families.append(font.family_name)
            missing_codes -= covered_codes
        if not missing_codes:
            return families
    examples = ", ".join(
        f"{chr(code)} (U+{code:04X})" for code in sorted(missing_codes)[:_MAX_REPORTED_CHARACTERS]
    )
    raise DataError(
        f"a PDF embeds its fonts, and no installed outline font has {examples}; "
        "install one that does, such as a Noto font, or write SVG or TikZ"
    )


def has_glyphs(properties: FontProperties, text: str) -> bool:
    """Return whether the families of `properties`, in its weight and style, have all glyphs of `text`."""
    missing_codes = _get_glyph_codes(text)
    for family in properties.get_family():
        family_properties = properties.copy()
        family_properties.set_family(family)
        font = font_manager.get_font(font_manager.findfont(family_properties))
        missing_codes = {code for code in missing_codes if not font.get_char_index(code)}
    return not missing_codes


def _get_glyph_codes(text: str) -> set[int]:
    # Format characters, such as joiners and direction marks, affect shaping and need no glyph.
    return {ord(character) for character in set(text) if unicodedata.category(character) != "Cf"}


def _iter_fonts() -> Iterator[FT2Font]:
    """Yield the bundled fonts, then the system's outline fonts, sans-serif ones first."""
    for name in _BUNDLED_FONT_FILES:
        yield FT2Font(str(Path(get_data_path(), "fonts", "ttf", name)))
    for path in sorted(font_manager.findSystemFonts(), key=lambda path: ("Sans" not in path, path)):
        try:
            font = FT2Font(path)
        except OSError, RuntimeError:  # FreeType cannot read every file in a font directory
            continue
        if FaceFlags.SCALABLE in font.face_flags and FaceFlags.COLOR not in font.face_flags:
            yield font
