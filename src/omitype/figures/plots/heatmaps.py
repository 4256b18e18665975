"""Features by patients. Each table has a named row for each feature, and its patients in the order of `subtypes`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage

from omitype.figures.chart import Colours
from omitype.figures.plots.marks import (
    add_column,
    add_strip,
    add_text,
    hide_x_scale,
    inches_of,
    name_rows,
    shifted,
    small_type,
)
from omitype.figures.style import DIVERGING, FAINT, SEQUENTIAL
from omitype.figures.text import fit, width_of
from omitype.figures.variables import ColouredVariable


def draw_heatmap(
    axes: Axes, values: pd.DataFrame, subtypes: pd.Series, marks: Sequence[str], limit: float = 3, side: str = "left"
) -> AxesImage:
    """Values within `limit` of 0, named on one `side`. `marks` colours a strip on the left, row by row."""
    image = add_cells(axes, values.to_numpy(float), subtypes, cmap=DIVERGING, vmin=-limit, vmax=limit)
    add_strip(axes, "left", *_runs(marks))
    name_rows(axes, values.index, small_type(), 1.6 if side == "left" else 0.6, side)
    return image


def draw_presence(axes: Axes, present: pd.DataFrame, subtypes: pd.Series) -> None:
    """Who was measured in each omics, with their number on the right."""
    add_cells(axes, present.to_numpy(float), subtypes, 2.5, cmap=ListedColormap([FAINT, "#3d4f66"]), vmin=0, vmax=1)
    name_rows(axes, present.index)
    add_column(axes, 5.4, "Patients", range(len(present)), [f"{n:,}" for n in present.sum(axis=1)], ha="right")


def draw_tracks(axes: Axes, variables: Sequence[ColouredVariable], subtypes: pd.Series) -> None:
    """A row for each clinical variable, white where it is unknown. `subtypes` is indexed by sample."""
    pixels = np.ones((len(variables), len(subtypes), 4))
    for row, variable in enumerate(variables):
        values = variable.values.reindex(subtypes.index)
        pixels[row, values.notna()] = variable.shades(values.dropna().to_numpy())
    add_cells(axes, pixels, subtypes, 1.0)
    name_rows(axes, [variable.title for variable in variables], small_type(), side="right")


def draw_consensus(axes: Axes, matrix: np.ndarray, subtypes: pd.Series, colours: Colours) -> AxesImage:
    """Patients by patients, from 0 to 1."""
    image = axes.imshow(matrix, SEQUENTIAL, vmin=0, vmax=1, aspect="auto", interpolation="none", origin="upper")
    draw_subtype_band(axes, subtypes, colours)
    add_strip(axes, "left", *_runs([colours[name] for name in subtypes]))
    axes.set_axis_off()
    return image


def draw_subtype_band(axes: Axes, subtypes: pd.Series, colours: Colours) -> None:
    """A band of colour over any of these plots, with each subtype's name where it fits."""
    starts, ends, names = _runs(subtypes)
    column = inches_of(axes)[0] / len(subtypes)
    gap = np.minimum(0.008 / column, (ends - starts) / 4)
    add_strip(axes, "top", starts + gap, ends - gap, [colours[name] for name in names])
    above = shifted(axes, axes.get_xaxis_transform(), up=2)
    for start, end, name in zip(starts, ends, names, strict=True):
        room = (end - start) * column
        text = fit(name, max(room - 0.02, 0.3), small_type(), bold=True)
        if width_of(text, small_type(), bold=True) <= room:
            add_text(axes, (start + end) / 2, 1, text, ha="center", weight="bold", transform=above)


def add_cells(axes: Axes, cells: np.ndarray, subtypes: pd.Series, row_gap: float = 0, **scale: Any) -> AxesImage:
    """An image, with white lines between the subtypes and, `row_gap` points thick, between the rows."""
    image = axes.imshow(cells, aspect="auto", interpolation="none", origin="upper", **scale)
    axes.set_autoscale_on(False)
    axes.vlines(_runs(subtypes)[0][1:], -0.5, len(cells) - 0.5, "white", linewidths=1.2)
    if row_gap:
        axes.hlines(np.arange(1, len(cells)) - 0.5, -0.5, len(subtypes) - 0.5, "white", linewidths=row_gap)
    hide_x_scale(axes)
    return image


def _runs(labels: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each run of equal labels starts and ends among cells centred on 0, 1, ..., and its label."""
    labels = np.asarray(labels)
    starts = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1]])
    return starts - 0.5, np.r_[starts[1:], len(labels)] - 0.5, labels[starts]
