"""The values of each subtype's patients: as boxes, and as silhouettes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from omitype.figures.chart import Colours
from omitype.figures.plots.marks import (
    MOST_DOTS,
    add_boxes,
    add_column,
    add_points,
    add_text,
    inches_of,
    name_columns,
    name_rows,
    small_type,
)
from omitype.figures.style import INK, SMALL
from omitype.figures.text import decimal


def draw_boxes(axes: Axes, values: Mapping[str, np.ndarray], colours: Colours) -> None:
    """For each subtype, a box (quartiles, median, Tukey's whiskers) over its patients' values."""
    random = np.random.default_rng(0)
    total = sum(len(each) for each in values.values())
    strokes: list[Any] = []
    boxes = []
    for place, (subtype, colour) in enumerate(colours.items()):
        each = np.asarray(values.get(subtype, []), dtype=float)
        each = each[np.isfinite(each)]
        if not len(each):
            continue
        x = place + random.uniform(-0.24, 0.24, len(each))
        size, alpha = (1.3, 0.45) if total > 500 else (2.1, 0.6)
        add_points(
            axes, x, each, colour, size * small_type() / SMALL, alpha=alpha, rasterized=total > MOST_DOTS, zorder=1
        )
        low, median, high = np.percentile(each, [25, 50, 75])
        inside = each[(each >= low - 1.5 * (high - low)) & (each <= high + 1.5 * (high - low))]
        boxes.append((place - 0.3, low, 0.6, high - low))
        strokes += [
            [(place - 0.3, median), (place + 0.3, median)],
            [(place, high), (place, max(inside.max(), high))],
            [(place, low), (place, min(inside.min(), low))],
        ]
    if boxes:
        x, y, width, height = np.array(boxes).T
        add_boxes(axes, x, y, width, height, to_rgba("white", 0.25), edgecolors=INK, linewidths=0.5, zorder=2)
        axes.add_collection(LineCollection(strokes, colors=INK, linewidths=[1.1, 0.5, 0.5], zorder=3))
    axes.autoscale_view()
    name_columns(axes, colours)


def draw_shares(axes: Axes, values: Mapping[str, np.ndarray], colours: Colours) -> None:
    """For each subtype, a bar for the share of its values that are 1, under the counts."""
    for place, (subtype, colour) in enumerate(colours.items()):
        each = np.asarray(values.get(subtype, []), dtype=float)
        if len(each := each[np.isfinite(each)]):
            add_boxes(axes, place - 0.3, 0, 0.6, each.mean(), colour)
            add_text(axes, place, each.mean() + 0.01, f"{each.sum():.0f}/{len(each)}", ha="center", va="bottom")
    axes.set_ylim(0, 1.1)
    name_columns(axes, colours)


def draw_silhouettes(axes: Axes, widths: Mapping[str, np.ndarray], colours: Colours) -> None:
    """Each subtype's widths from the largest down, with its mean on the right and a dashed line at everyone's."""
    everyone, subtypes = np.concatenate(list(widths.values())), [name for name in colours if name in widths]
    line = min(small_type() / 65 / inches_of(axes)[1], 0.9 / len(subtypes))  # As a share of the height.
    bands = np.array([len(widths[name]) for name in subtypes]) / len(everyone) * (1 - line * len(subtypes))
    middles = (bands + line).cumsum() - (bands + line) / 2  # Even the smallest subtype has a line for its name.
    for subtype, band, middle in zip(subtypes, bands, middles, strict=True):
        values = np.sort(widths[subtype])[::-1]
        rank = np.unique(np.linspace(0, len(values) - 1, 150).astype(int))
        edges = middle + (band + line / 2) * (np.r_[rank, len(values)] / len(values) - 0.5)
        axes.fill_betweenx(edges, 0, values[np.r_[rank, -1]], step="post", color=colours[subtype], linewidth=0)
    axes.axvline(everyone.mean(), color=INK, linewidth=0.5, linestyle=(0, (4, 3)))
    name_rows(axes, subtypes, places=middles)
    add_column(axes, 4.8, "Mean", middles, [decimal(widths[name].mean()) for name in subtypes], ha="right")
    axes.set(xlim=(min(everyone.min() - 0.02, 0), max(everyone.max() * 1.05, 0.1)), ylim=(1.01, 0))
    axes.set_xlabel("Silhouette width")


def by_subtype(table: pd.DataFrame, column: str) -> dict[str, np.ndarray]:
    """A column's values for each subtype."""
    return {str(name): rows.to_numpy(float) for name, rows in table.groupby("subtype", observed=True)[column]}
