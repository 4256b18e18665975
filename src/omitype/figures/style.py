"""The look that all figures share: type, line weights and colours."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.colors import LinearSegmentedColormap

# The widths, in inches, of one and two columns in most journals (89 and 183 mm).
COLUMN, PAGE = 3.5, 7.2
SIZE, SMALL = 7.0, 6.0
# Our font has Arial's widths, so a layout holds on every machine, and is small, so PDFs take less time and room.
# matplotlib's has more characters.
FONT_FAMILIES = ["Omitype Sans", "DejaVu Sans"]
FONT_FILES = {style: Path(__file__).with_name("fonts") / f"OmitypeSans-{style}.ttf" for style in ("Regular", "Bold")}

INK, MUTED, GREY, PALE, FAINT = "#1c1f23", "#5d646d", "#9aa1a9", "#d5d9dd", "#f0f2f4"
ACCENT, UP, DOWN = "#27496d", "#b2182b", "#2166ac"

# Other categories get other colours, so that a subtype's colour always means that subtype.
CATEGORY_COLOURS = (
    *("#3d4f66", "#d9b36c", "#86b6ad", "#9c4f5a", "#b5a8d1", "#5f7a45"),
    *("#eab8a8", "#6b5b95", "#a9cfe8", "#7a5c3e", "#c5d29a", "#1c1f23"),
)
SEQUENTIAL = LinearSegmentedColormap.from_list("sequential", ["#f7f9fb", "#a9bfd1", "#4f7599", "#132c47"])
ORDERED = LinearSegmentedColormap.from_list("ordered", ["#f0d9a0", "#d99a6c", "#a4586b", "#3f2f5b"])
DIVERGING = matplotlib.colormaps["RdBu_r"].with_extremes(bad=PALE)
# Not red and blue, which read as more and less active.
METHYLATION = matplotlib.colormaps["PRGn_r"].with_extremes(bad=PALE)

# Text stays text that can be edited and searched.
EDITABLE_TEXT = {"svg.fonttype": "none", "pdf.fonttype": 42, "ps.fonttype": 42}

# matplotlib keeps one set of settings for all threads.
_SETTINGS_LOCK = threading.RLock()


def category_colours(levels: Iterable[str], ordered: bool = False) -> dict[str, str]:
    """Colours for the levels of a clinical variable; light to dark if they have an order."""
    names = list(levels)
    if not ordered or len(names) < 2:
        return dict(zip(names, cycle(CATEGORY_COLOURS)))
    return {name: matplotlib.colors.to_hex(ORDERED(i / (len(names) - 1))) for i, name in enumerate(names)}


def ink_on(colour: Any) -> str:
    """The text colour that reads best on this background."""
    red, green, blue = matplotlib.colors.to_rgb(colour)
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 0.58 else "white"


@cache
def _register_fonts() -> None:
    for path in FONT_FILES.values():
        font_manager.fontManager.addfont(path)


@contextmanager
def house_style() -> Iterator[None]:
    """Draw with our settings in place of the user's, and put theirs back afterwards."""
    _register_fonts()
    settings: Any = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    settings |= {
        "font.family": FONT_FAMILIES,
        "font.size": SIZE,
        "text.color": INK,
        "text.parse_math": False,  # A dollar sign in a user's label is a dollar sign.
        "axes.edgecolor": INK,
        "axes.labelcolor": INK,
        "axes.facecolor": "none",
        "axes.linewidth": 0.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titley": 1.0,
        "lines.linewidth": 1.0,
        "patch.linewidth": 0.5,
        "image.interpolation": "none",
        "image.aspect": "auto",
        "image.composite_image": False,
        **EDITABLE_TEXT,
    }
    with briefly(settings):
        yield


@contextmanager
def briefly(settings: Any) -> Iterator[None]:
    """Change some of matplotlib's settings, and put them back afterwards."""
    with _SETTINGS_LOCK, matplotlib.rc_context(settings):
        yield
