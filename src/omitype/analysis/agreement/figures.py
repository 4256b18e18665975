"""The subtypes against known classes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.alluvial import BAR, draw_alluvial
from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.grid import draw_grid
from omitype.figures.sheet import Sheet
from omitype.figures.style import COLUMN, MUTED, SEQUENTIAL
from omitype.figures.text import fit, widest
from omitype.figures.variables import variable_title

MOST_CLASSES = 30


def charts(tables: Tables) -> Iterator[Chart]:
    if not has(tables, "agreement", "agreement_counts"):
        return
    colours, truth = colours_of(tables), variable_title(str(tables["agreement"]["truth"].iloc[0]))
    counts = tables["agreement_counts"].pivot_table(
        "n_patients", "subtype", "truth", "sum", 0, observed=True, sort=False
    )
    classes = tables["agreement_counts"]["truth"].unique()
    counts = counts.reindex([name for name in colours if name in counts.index], columns=classes)
    kept = counts.columns.isin(counts.sum().nlargest(MOST_CLASSES).index)
    cut = f" Only the {MOST_CLASSES} largest classes are drawn." * (not kept.all())
    yield Chart(
        "agreement_alluvial",
        "From subtypes to known classes",
        f"A ribbon is as thick as the number of patients that a subtype and a class share.{cut}",
        partial(_flows, counts.loc[:, kept], truth, colours),
    )
    yield Chart(
        "agreement_table",
        "Subtypes against known classes",
        f"Numbers of patients, shaded by their share of the class.{cut}",
        partial(_cross_table, counts.loc[:, kept].T, truth, colours),
    )


def _flows(counts: pd.DataFrame, truth: str, colours: Colours) -> Figure:
    sheet, top, height = Sheet(COLUMN), 0.2, max(2.1, 0.14 * max(counts.shape))
    lefts = [widest(counts.index, 0.9) + 0.14, COLUMN - widest(counts.columns, 1.1) - 0.22]
    layers = draw_alluvial(sheet, [counts], lefts, top, height, [colours, dict.fromkeys(counts.columns, MUTED)])
    sheet.text(0.04, 0.1, "Subtype", weight="bold")
    sheet.text(COLUMN - 0.04, 0.1, fit(truth, 2, bold=True), weight="bold", ha="right")
    for layer, x, align, room in zip(
        layers, (lefts[0] - 0.05, lefts[1] + BAR + 0.05), ("right", "left"), (0.9, 1.1), strict=True
    ):
        centres = _spread((layer["top"] + layer["height"] / 2).to_numpy(), 0.105, top + height)
        for name, y in zip(layer.index, centres, strict=True):
            sheet.text(x, y, fit(name, room), ha=align)
    return sheet.finish(top + height + 0.08)


def _spread(places: np.ndarray, gap: float, end: float) -> np.ndarray:
    """Move rising places apart until they are `gap` from each other, without passing `end`."""
    offsets = gap * np.arange(len(places))
    return np.minimum(np.maximum.accumulate(places - offsets), end - offsets[-1]) + offsets


def _cross_table(counts: pd.DataFrame, truth: str, colours: Colours) -> Figure:
    sheet, top = Sheet(COLUMN), 0.24
    left = widest(counts.index, 1.1) + 0.14
    across, down = min((COLUMN - left - 0.06) / counts.shape[1], 0.6), float(np.clip(1.85 / len(counts), 0.15, 0.42))
    sheet.text(0.04, 0.1, fit(truth, 3, bold=True), weight="bold")
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy(float)
    words = counts.map(lambda count: f"{count:,.0f}" if count else "").to_numpy()
    draw_grid(sheet, left, top, across, down, SEQUENTIAL(shares), words)
    sheet.row_labels(left - 0.06, top, down, counts.index, 1.1)
    bottom = top + down * len(counts) + 0.02
    sheet.boxes(
        left + across * np.arange(counts.shape[1]) + 0.01,
        bottom,
        across - 0.02,
        0.06,
        [colours[name] for name in counts.columns],
    )
    return sheet.finish(bottom + 0.12 + sheet.column_labels(left, bottom + 0.06, across, list(counts)))
