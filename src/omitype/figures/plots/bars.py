"""Bars: divided into shares, or each with its value written at its end."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from omitype.figures.chart import Colours
from omitype.figures.plots.marks import add_boxes, add_text, hide_x_scale, name_columns, name_rows, shifted
from omitype.figures.style import ACCENT, FAINT


def draw_shares(axes: Axes, counts: pd.DataFrame, fills: Colours) -> None:
    """For each row of `counts`, an upright bar divided among its columns, in percent."""
    totals = counts.sum(axis=1).to_numpy(float)[:, None]
    shares = 100 * counts.to_numpy(float) / np.where(totals > 0, totals, 1)
    rows, columns = np.nonzero(shares)
    bottoms = (shares.cumsum(axis=1) - shares)[rows, columns]
    colours = [fills[name] for name in counts.columns[columns]]
    add_boxes(axes, rows - 0.38, bottoms, 0.76, shares[rows, columns], colours, edgecolors="white", linewidths=0.4)
    axes.set_yticks([0, 50, 100], ["0", "50", "100%"])
    axes.set_ylim(0, 100)
    name_columns(axes, counts.index)


def draw_fractions(axes: Axes, fractions: pd.DataFrame, fills: Colours) -> None:
    """For each row, a level bar from 0 to 1 that its columns fill in turn."""
    tops = np.arange(len(fractions)) - 0.32
    add_boxes(axes, 0, tops, 1, 0.64, FAINT)
    for name, ends in fractions.cumsum(axis=1).items():
        add_boxes(axes, ends - fractions[name], tops, fractions[name], 0.64, fills[str(name)])
    axes.set_xlim(0, 1)
    name_rows(axes, fractions.index)
    hide_x_scale(axes)


def draw_bars(axes: Axes, values: pd.Series, words: Sequence[str], fills: Any = ACCENT, reach: float = 1e-9) -> None:
    """Level bars with `words` after their ends, on a scale that goes at least to `reach`."""
    lengths = values.fillna(0).to_numpy(float)
    add_boxes(axes, 0, np.arange(len(lengths)) - 0.3, lengths, 0.6, fills)
    for row, (length, word) in enumerate(zip(lengths, words, strict=True)):
        add_text(axes, max(length, 0), row, word, transform=shifted(axes, axes.transData, 0.45))
    axes.set_xlim(min(lengths.min(), 0), max(lengths.max(), reach))
    name_rows(axes, values.index)
    hide_x_scale(axes)


def draw_paired_shares(axes: Axes, shares: pd.DataFrame, colours: Colours) -> None:
    """For each subtype, the first of two columns of fractions as a pale bar and the second as a solid one."""
    places, percents = np.arange(len(shares)), 100 * shares.fillna(0).to_numpy(float)
    for side, opacity in enumerate((0.35, 1.0)):
        lefts, fills = places - 0.38 + 0.39 * side, to_rgba_array([colours[name] for name in shares.index], opacity)
        add_boxes(axes, lefts, 0, 0.37, percents[:, side], fills)
        for x, y in zip(lefts + 0.185, percents[:, side], strict=True) if len(shares) <= 8 else ():
            add_text(axes, x, y, f"{y:.0f}", ha="center", transform=shifted(axes, axes.transData, up=0.75))
    axes.set(ylim=(0, percents.max() * 1.12), ylabel="Patients (%)")
    name_columns(axes, shares.index)
