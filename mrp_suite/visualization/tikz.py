"""Rendering figures as TikZ pictures, for `\\input` into a LaTeX document."""

import unicodedata
from collections.abc import Iterable

from mrp_suite.errors import DataError
from mrp_suite.visualization.drawing import (
    DASH_PATTERN,
    POINTS_PER_PIXEL,
    Curve,
    Drawing,
    Point,
    Polygon,
    Rectangle,
    Shape,
    Text,
    draw_figure,
    format_length,
)
from mrp_suite.visualization.figure import (
    BACKGROUND_COLOR,
    ERROR_COLORS,
    MUTED_COLOR,
    NODE_FILL_COLOR,
    TEXT_COLOR,
    Figure,
)
from mrp_suite.visualization.text import FONT_SIZE

_HEADER = (
    "% Needs \\usepackage{tikz}. Non-Latin text needs LuaLaTeX or XeLaTeX, and a \\setmonofont that has it.\n"
)
# In pixels: TeX's largest dimension is 16,384 pt, or 16,322 bp.
_MAX_SIZE = 21_000
_COLOR_NAMES = {
    TEXT_COLOR: "mrptext",
    MUTED_COLOR: "mrpmuted",
    BACKGROUND_COLOR: "mrpbackground",
    NODE_FILL_COLOR: "mrpnode",
    **{color: f"mrp{error_type}" for error_type, color in ERROR_COLORS.items()},
}
# A typewriter font has the ASCII characters at their own codes in every font encoding. This escapes TeX's
# special characters, babel's shorthands, and the characters that form ligatures such as `--` and `<<`.
_ESCAPES = str.maketrans(
    {
        **{character: rf"{{\char{ord(character)}}}" for character in '\\{}$&#^_%~"|'},
        **{character: rf"\string{character}" for character in "!?:;"},
        **{character: rf"{character}\kern0pt{{}}" for character in "-,<>"},
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
    }
)


def render_tikz(figures: Iterable[Figure]) -> str:
    """Render a `tikzpicture` for each of `figures`.

    Raises:
        DataError: A figure is larger than TeX's largest dimension.
    """
    return _HEADER + "\n".join(_format_picture(draw_figure(figure)) for figure in figures)


def _format_picture(drawing: Drawing) -> str:
    if max(drawing.bounds[2:]) > _MAX_SIZE:
        raise DataError(f"the drawing of {drawing.figure.title} is too large for TeX; use SVG or PDF")
    font_size = _format_dimension(FONT_SIZE)
    font = rf"\fontencoding{{\mrpencoding}}\fontsize{{{font_size}}}{{{font_size}}}\ttfamily\frenchspacing"
    font += r"\tracinglostchars=3\relax"  # TeX otherwise drops a missing glyph silently
    statements = [
        # The default encoding OT1 would print “ as a backslash, and a dash as a bar.
        r"\edef\mrpencoding{\encodingdefault}\def\mrplegacyencoding{OT1}",
        r"\ifx\mrpencoding\mrplegacyencoding\def\mrpencoding{T1}\fi",
        rf"\tikzset{{every node/.style={{inner sep=0, anchor=base, font={{{font}}}}}}}",
        *(rf"\definecolor{{{name}}}{{HTML}}{{{color[1:].upper()}}}" for color, name in _COLOR_NAMES.items()),
        *map(_format_shape, drawing.iter_shapes()),
    ]
    body = "".join(f"  {statement}\n" for statement in statements)
    unit = _format_dimension(1)
    return f"\\begin{{tikzpicture}}[x={unit}, y=-{unit}]\n{body}\\end{{tikzpicture}}%\n"


def _format_shape(shape: Shape) -> str:
    match shape:
        case Text():
            options = [f"text={_COLOR_NAMES[shape.line.fill_color]}"]
            if not shape.is_centered:
                options.append("anchor=base west")
            # pdfLaTeX rejects combining accents.
            text = unicodedata.normalize("NFC", shape.line.text).translate(_ESCAPES)
            text = rf"\textbf{{{text}}}" if shape.is_bold else text
            text = rf"\textit{{{text}}}" if shape.is_italic else text
            return rf"\node[{', '.join(options)}] at {_format_point((shape.x, shape.y))} {{{text}}};"
        case Rectangle():
            options = [f"fill={_COLOR_NAMES[shape.fill_color]}"]
            if shape.stroke_color:
                options.append(_format_stroke(shape.stroke_color, shape.stroke_width))
                options.append(f"rounded corners={_format_dimension(shape.corner_radius)}")
            corner, size = _format_point((shape.left, shape.top)), _format_point((shape.width, shape.height))
            return rf"\path[{', '.join(options)}] {corner} rectangle +{size};"
        case Curve():
            options = [_format_stroke(shape.color, shape.stroke_width)]
            if shape.is_dashed:
                options.append("dash pattern=on {} off {}".format(*map(_format_dimension, DASH_PATTERN)))
            path = " ".join([_format_point(shape.start), *map(_format_segment, shape.segments)])
            return rf"\path[{', '.join(options)}] {path};"
        case Polygon():
            path = " -- ".join(map(_format_point, shape.points))
            return rf"\path[fill={_COLOR_NAMES[shape.color]}] {path} -- cycle;"


def _format_segment(segment: tuple[Point, ...]) -> str:
    template = "-- {}" if len(segment) == 1 else ".. controls {} and {} .. {}"
    return template.format(*map(_format_point, segment))


def _format_stroke(color: str, width: float) -> str:
    return f"draw={_COLOR_NAMES[color]}, line width={_format_dimension(width)}"


def _format_point(point: Point) -> str:
    return f"({format_length(point[0])},{format_length(point[1])})"


def _format_dimension(pixels: float) -> str:
    return f"{pixels * POINTS_PER_PIXEL:g}bp"
