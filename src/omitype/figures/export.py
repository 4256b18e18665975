"""A figure as SVG and as PDF, byte for byte the same each time; and a `savefig` that keeps text editable."""

import io
import warnings
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.cbook import file_requires_unicode, open_file_cm
from matplotlib.figure import Figure

from omitype.figures.style import EDITABLE_TEXT, FONT_FAMILIES, briefly, house_style

# The resolution of layers that are too dense to keep as shapes.
RASTER_DPI = 300


class HouseFigure(Figure):
    """A figure made without pyplot, which still shows itself in a notebook, and saves as the report's files do."""

    def _repr_svg_(self) -> str:
        return to_svg(self)

    def savefig(self, fname: Any, **options: Any) -> None:
        """As matplotlib's, with editable text and, unless you say otherwise, 300 dots an inch."""
        theirs: dict[str, Any] = {
            key: value for key, value in matplotlib.rcParams.items() if key.startswith("savefig.")
        }
        if theirs["savefig.dpi"] == "figure":
            options.setdefault("dpi", RASTER_DPI)
        is_path = isinstance(fname, str | PathLike)
        is_svg = str(options.get("format") or (Path(fname).suffix[1:] if is_path else "")).lower() == "svg"
        theirs |= _text_settings(fname)
        with house_style(), briefly(theirs):  # Ticks are made late, and take the style of that moment.
            if not is_svg:
                super().savefig(fname, **options)
                return
            options["format"] = "svg"
            super().savefig(buffer := io.StringIO(), **options)
        with open_file_cm(fname, "w", encoding="utf-8") as file:
            svg = _for_any_viewer(buffer.getvalue())
            file.write(svg if file_requires_unicode(file) else svg.encode())


def keeping_text(figure: Figure) -> Figure:
    """Make this one figure's `savefig` keep text editable. matplotlib has only a global setting for that."""
    if not isinstance(figure, HouseFigure):
        vars(figure).setdefault("savefig", partial(_save_with_text, figure))
    return figure


def _save_with_text(figure: Figure, fname: Any, **options: Any) -> None:
    with briefly(_text_settings(fname)):
        type(figure).savefig(figure, fname, **options)


def _text_settings(target: Any) -> dict[str, Any]:
    from matplotlib.backends.backend_pdf import PdfPages

    # A PdfPages embeds its fonts when it closes, by the setting of that moment, which its pages must agree with.
    return EDITABLE_TEXT | (
        {"pdf.fonttype": matplotlib.rcParams["pdf.fonttype"]} if isinstance(target, PdfPages) else {}
    )


def to_svg(figure: Figure, name: str = "figure") -> str:
    """The figure as SVG. Its name keeps its internal IDs apart from those of others in the same page."""
    return _for_any_viewer(_save(figure, "svg", name, dict.fromkeys(["Creator", "Date", "Format", "Type"])).decode())


def _for_any_viewer(svg: str) -> str:
    """A viewer lacks our font, but has one of the same widths."""
    ours = ", ".join(f"'{family}'" for family in FONT_FAMILIES)
    return svg.replace(ours, "Arial, Helvetica, Arimo, 'Liberation Sans', sans-serif")


def to_pdf(figure: Figure) -> bytes:
    return _save(figure, "pdf", "figure", {"Creator": "omitype", "CreationDate": None})


def _save(figure: Figure, extension: str, name: str, metadata: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    with house_style(), warnings.catch_warnings():
        # The SVG keeps such a character for the viewer's fonts; the PDF shows a box in its place.
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support")
        matplotlib.rcParams["svg.hashsalt"] = name
        Figure.savefig(figure, buffer, format=extension, dpi=RASTER_DPI, metadata=metadata)
    return buffer.getvalue()
