"""Ribbons that show how patients flow from one labelling to the next."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba

from omitype.figures.chart import Colours
from omitype.figures.plots.marks import add_boxes, add_text, inches_of, shifted, small_type

_ALONG = np.linspace(0, 1, 20)
_EASED = _ALONG**2 * (3 - 2 * _ALONG)


def draw_alluvial(
    axes: Axes, flows: Sequence[pd.DataFrame], colours: Sequence[Colours], coloured_layer: int = 0, named: bool = True
) -> None:
    """Columns of bars at x = 0, 1, ..., joined by ribbons. If `named`, the first and last have their groups' names.

    `flows[i]` counts the patients of each group of column i (rows) in each group of column i + 1. A ribbon
    takes the colour of its end that is nearer to `coloured_layer`.
    """
    width, height = inches_of(axes)
    half_bar = min(0.045 * len(flows) / width, 0.2)
    sizes = [flows[0].sum(axis=1), *(flow.sum() for flow in flows)]
    per_patient = 0.86 / max(size.sum() for size in sizes)
    tops = []
    for index, (size, colour) in enumerate(zip(sizes, colours, strict=True)):
        heights = size.to_numpy() * per_patient
        gap = (1 - heights.sum()) / max(len(size), 1)
        tops.append((heights + gap).cumsum() - heights - gap / 2)
        add_boxes(axes, index - half_bar, tops[-1], 2 * half_bar, heights, [colour[name] for name in size.index])
        if named and index in (0, len(flows)):
            edge, away, align = (1, 0.6, "left") if index else (0, -0.6, "right")
            beside, type_size = shifted(axes, axes.get_yaxis_transform(), away), small_type() * 7 / 6
            for name, y in zip(size.index, _spread(tops[-1] + heights / 2, type_size / 66 / height), strict=True):
                add_text(axes, edge, y, name, ha=align, size=type_size, transform=beside)

    ribbons, fills = [], []
    for index, flow in enumerate(flows):
        thickness = flow.to_numpy() * per_patient
        leaves = tops[index][:, None] + thickness.cumsum(axis=1) - thickness
        arrives = tops[index + 1] + thickness.cumsum(axis=0) - thickness
        x = index + half_bar + _ALONG * (1 - 2 * half_bar)
        for row, column in zip(*np.nonzero(thickness), strict=True):
            y = leaves[row, column] + _EASED * (arrives[row, column] - leaves[row, column])
            ribbons.append(np.column_stack([np.r_[x, x[::-1]], np.r_[y, y[::-1] + thickness[row, column]]]))
            from_left = index >= coloured_layer
            fill = colours[index][flow.index[row]] if from_left else colours[index + 1][flow.columns[column]]
            fills.append(to_rgba(fill, 0.38))
    axes.add_collection(PolyCollection(ribbons, facecolors=fills, linewidths=0))
    axes.set(xlim=(-half_bar, len(flows) + half_bar), ylim=(1, 0))
    axes.set_axis_off()


def _spread(places: np.ndarray, gap: float) -> np.ndarray:
    """Move rising places apart until they are `gap` from each other, without passing 1."""
    offsets = gap * np.arange(len(places))
    return np.minimum(np.maximum.accumulate(places - offsets), 1 - offsets[-1]) + offsets
