"""Rendering figures as PDF, with embedded fonts and selectable text."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib.figure
import matplotlib.style
import matplotlib.text
from matplotlib import patches
from matplotlib.artist import Artist
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from mrp_suite.visualization.drawing import (
    DASH_PATTERN,
    POINTS_PER_PIXEL,
    Curve,
    Drawing,
    Polygon,
    Rectangle,
    Shape,
    Text,
    draw_figure,
)
from mrp_suite.visualization.figure import Figure
from mrp_suite.visualization.fonts import has_glyphs, select_font_families
from mrp_suite.visualization.text import FONT_SIZE

_PIXELS_PER_INCH = 96
# Publishers reject the default Type 3 fonts. A label may contain `$`.
_SETTINGS: dict[Any, Any] = {"pdf.fonttype": 42, "text.parse_math": False, "lines.scale_dashes": False}
# Without a date, equal graphs give equal files.
_METADATA = {"CreationDate": None, "Creator": None}


def render_pdf(figures: Iterable[Figure]) -> bytes:
    """Render a document with one page for each of `figures`, cropped to its drawing.

    Raises:
        DataError: No installed font has one of the characters.
    """
    drawings = list(map(draw_figure, figures))
    font_families = select_font_families(
        shape.line.text for drawing in drawings for shape in drawing.iter_shapes() if isinstance(shape, Text)
    )
    buffer = BytesIO()
    with _configure_matplotlib(), PdfPages(buffer, metadata=_METADATA) as pages:
        for drawing in drawings:
            pages.savefig(_build_page(drawing, font_families))
    return buffer.getvalue()


@contextmanager
def _configure_matplotlib() -> Iterator[None]:
    """Apply `_SETTINGS` in place of the user's, and suppress the warning that a fallback font has no bold."""

    def is_reported(record: logging.LogRecord) -> bool:
        return "font weight" not in record.getMessage()

    font_logger = logging.getLogger("matplotlib.font_manager")
    font_logger.addFilter(is_reported)
    try:
        with matplotlib.style.context(["default", _SETTINGS]):
            yield
    finally:
        font_logger.removeFilter(is_reported)


def _build_page(drawing: Drawing, font_families: Sequence[str]) -> matplotlib.figure.Figure:
    left, top, width, height = drawing.bounds
    page = matplotlib.figure.Figure((width / _PIXELS_PER_INCH, height / _PIXELS_PER_INCH))
    to_inches = Affine2D().translate(-left, -top - height).scale(1 / _PIXELS_PER_INCH, -1 / _PIXELS_PER_INCH)
    transform = to_inches + page.dpi_scale_trans
    for shape in drawing.iter_shapes():
        artist = _build_artist(shape, font_families)
        artist.set_transform(transform)
        artist.set_zorder(1)  # artists with equal z-order are painted in the order of insertion
        page.add_artist(artist)
    return page


def _select_font(text: Text, font_families: Sequence[str]) -> FontProperties:
    """Return the font in the style of `text`, or the regular one if that style lacks glyphs."""
    regular_font = FontProperties(family=list(font_families), size=FONT_SIZE * POINTS_PER_PIXEL)
    font = regular_font.copy()
    font.set_weight("bold" if text.is_bold else "normal")
    font.set_style("italic" if text.is_italic else "normal")
    return font if has_glyphs(font, text.line.text) else regular_font


def _build_artist(shape: Shape, font_families: Sequence[str]) -> Artist:
    match shape:
        case Text():
            return matplotlib.text.Text(
                shape.x,
                shape.y,
                shape.line.text,
                color=shape.line.fill_color,
                horizontalalignment="center" if shape.is_centered else "left",
                fontproperties=_select_font(shape, font_families),
            )
        case Rectangle():
            return patches.FancyBboxPatch(
                (shape.left, shape.top),
                shape.width,
                shape.height,
                patches.BoxStyle("round", pad=0, rounding_size=shape.corner_radius),
                facecolor=shape.fill_color,
                edgecolor=shape.stroke_color or "none",
                linewidth=shape.stroke_width * POINTS_PER_PIXEL,
            )
        case Curve():
            points = [point for segment in shape.segments for point in segment]
            codes = [
                Path.LINETO if len(segment) == 1 else Path.CURVE4
                for segment in shape.segments
                for _ in segment
            ]
            dashes = tuple(length * POINTS_PER_PIXEL for length in DASH_PATTERN)
            return patches.PathPatch(
                Path([shape.start, *points], [Path.MOVETO, *codes]),
                fill=False,
                edgecolor=shape.color,
                linewidth=shape.stroke_width * POINTS_PER_PIXEL,
                linestyle=(0, dashes) if shape.is_dashed else "solid",
            )
        case Polygon():
            return patches.Polygon(shape.points, facecolor=shape.color, edgecolor="none")
