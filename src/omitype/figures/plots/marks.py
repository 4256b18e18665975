"""The marks and labels that plots are made of. Distances from the axes are in ems of the small type."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.transforms import Transform, offset_copy

from omitype.figures.chart import Colours
from omitype.figures.style import SIZE, SMALL
from omitype.figures.text import fit, printable, widest

MOST_DOTS = 1200  # A panel with more has them as pixels, lest viewers be slow.


def small_type() -> float:
    """The size of notes and values, in points."""
    return rcParams["font.size"] * SMALL / SIZE


def inches_of(axes: Axes) -> np.ndarray:
    """The axes' width and height."""
    return np.array(axes.bbox.size) / axes.figure.dpi


def shifted(axes: Axes, transform: Transform, right: float = 0, up: float = 0) -> Transform:
    return offset_copy(transform, axes.figure, right * small_type(), up * small_type(), units="points")  # type: ignore[arg-type]


def add_text(axes: Axes, x: float, y: float, text: object, **style: Any) -> None:
    """A line of small type, centred on `y`. A dollar sign in a user's label is a dollar sign."""
    usual: dict[str, Any] = {"size": small_type(), "va": "center_baseline"}
    axes.text(x, y, printable(text), parse_math=False, **usual | style)


def rectangles(x: Any, y: Any, width: Any, height: Any) -> list[np.ndarray]:
    """The corners of each rectangle, as collections take them."""
    left, top, across, down = np.broadcast_arrays(*np.atleast_1d(x, y, width, height))
    corners = [(left, top), (left + across, top), (left + across, top + down), (left, top + down)]
    return list(np.array(corners, dtype=float).transpose(2, 0, 1))


def add_boxes(axes: Axes, x: Any, y: Any, width: Any, height: Any, colours: Any, **style: Any) -> None:
    """Bars in data units, as one artist. The caller sets the limits."""
    style.setdefault("linewidths", 0)
    axes.add_collection(PolyCollection(rectangles(x, y, width, height), facecolors=colours, **style))


def add_points(axes: Axes, x: Any, y: Any, colour: Any, size: float = 3.0, **style: Any) -> None:
    """Dots of one colour."""
    usual: dict[str, Any] = {"marker": "o", "markeredgewidth": 0, "rasterized": len(x) > MOST_DOTS}
    axes.plot(x, y, linestyle="none", color=colour, markersize=size, **usual | style)


def add_strip(axes: Axes, side: str, starts: Any, ends: Any, colours: Any, away: float = 0.75) -> None:
    """Bars of colour outside the "left", "right", "top" or "bottom" edge, from `starts` to `ends` in data units."""
    edge = int(side in ("right", "top"))
    ends_of_bars = np.array([[(start, edge), (end, edge)] for start, end in zip(starts, ends, strict=True)])
    if side in ("top", "bottom"):
        transform = shifted(axes, axes.get_xaxis_transform(), up=away if edge else -away)
    else:
        transform = shifted(axes, axes.get_yaxis_transform(), right=away if edge else -away)
        ends_of_bars = np.flip(ends_of_bars, axis=-1)
    bars = LineCollection(list(ends_of_bars), colors=colours, linewidths=0.8 * small_type(), capstyle="butt")
    bars.set(transform=transform, clip_on=False, in_layout=False)
    axes.add_collection(bars, autolim=False)


def add_column(
    axes: Axes, away: float, title: str, rows: Iterable[float], words: Iterable[str], indent: float = 0, **style: Any
) -> None:
    """A column of words to the right of the axes, level with `rows`."""
    add_text(axes, 1, 1, title, transform=shifted(axes, axes.transAxes, away, 1), weight="bold", **style)
    for row, word in zip(rows, words, strict=True):
        add_text(axes, 1, row, word, transform=shifted(axes, axes.get_yaxis_transform(), away + indent), **style)


def name_rows(
    axes: Axes, labels: Iterable[object], size: float = 0, away: float = 0.6, side: str = "left", places: Any = None
) -> None:
    """Name rows 0, 1, ... from the top down, or those at `places`, in type no taller than a row."""
    names = [printable(label) for label in labels]
    size = min(size or rcParams["font.size"], 68 * inches_of(axes)[1] / len(names))
    axes.tick_params("y", length=0, pad=away * small_type(), labelsize=size)
    axes.tick_params("y", labelleft=side == "left", labelright=side == "right")
    axes.set_yticks(range(len(names)) if places is None else places, names, parse_math=False)
    axes.spines[["left", "right", "top"]].set_visible(False)
    if places is None:
        axes.set_ylim(len(names) - 0.5, -0.5)


def name_columns(axes: Axes, labels: Iterable[object], away: float = 0.55) -> None:
    """Name columns 0, 1, ... from below, upright if need be. Columns thinner than a line cannot all be named."""
    size = small_type()
    names = [fit(label, 0.15 * size, size) for label in labels]
    step = inches_of(axes)[0] / len(names)
    upright = widest(names, np.inf, size) > step - 0.03
    turn: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor", "ha": "right", "va": "center_baseline"}
    every = int(np.ceil(size / 75 / step))
    axes.tick_params("x", length=0, pad=away * size, labelsize=size)
    axes.set_xticks(range(0, len(names), every), names[::every], parse_math=False, **turn if upright else {})
    axes.spines[["bottom", "right", "top"]].set_visible(False)
    axes.set_xlim(-0.5, len(names) - 0.5)


def name_subtype_columns(axes: Axes, colours: Colours) -> None:
    """Name a column for each subtype, under a bar of its colour."""
    places = np.arange(len(colours))
    add_strip(axes, "bottom", places - 0.48, places + 0.48, list(colours.values()), 0.6)
    name_columns(axes, colours, away=1.5)


def hide_x_scale(axes: Axes) -> None:
    axes.xaxis.set_visible(False)
    axes.spines["bottom"].set_visible(False)
