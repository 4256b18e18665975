"""The subtypes against known classes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.page import FigurePage, margin_for, room_below
from omitype.figures.plots.alluvial import draw_alluvial
from omitype.figures.plots.grids import draw_shaded_table
from omitype.figures.style import COLUMN, MUTED
from omitype.figures.text import fit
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
    cut = "" if kept.all() else f" Only the {MOST_CLASSES} largest classes are drawn."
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
    page, height = FigurePage(COLUMN), max(2.1, 0.14 * max(counts.shape))
    left, right = margin_for(counts.index, 0.9), margin_for(counts.columns, 1.1)
    axes = page.axes(left, 0.2, COLUMN - left - right, height)
    draw_alluvial(axes, [counts], [colours, dict.fromkeys(counts.columns, MUTED)])
    page.title(0.04, 0.1, "Subtype", 1)
    page.text(COLUMN - 0.04, 0.1, fit(truth, 2, bold=True), weight="bold", ha="right")
    return page.finish(height + 0.28)


def _cross_table(counts: pd.DataFrame, truth: str, colours: Colours) -> Figure:
    page, left = FigurePage(COLUMN), margin_for(counts.index, 1.1)
    height = float(np.clip(1.85, 0.15 * len(counts), 0.42 * len(counts)))
    axes = page.axes(left, 0.24, min(COLUMN - left - 0.06, 0.6 * counts.shape[1]), height)
    words = counts.map(lambda count: f"{count:,.0f}" if count else "").to_numpy()
    draw_shaded_table(axes, counts.div(counts.sum(axis=1).clip(lower=1), axis=0), words, colours)
    page.title(0.04, 0.1, truth, 3)
    return page.finish(height + 0.38 + room_below(axes))
