"""Scatter plots: of patients in two dimensions, of markers as volcanoes, and of one cohort against another."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omitype.figures.chart import Colours
from omitype.figures.dots import name_dots
from omitype.figures.plots.marks import MOST_DOTS, add_boxes, add_points, name_columns
from omitype.figures.plots.point_names import name_points
from omitype.figures.style import DOWN, GREY, INK, MUTED, PALE, UP
from omitype.figures.text import MINUS

LAYOUTS = {"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP"}
_CALLS = {"none": "#c9ced3", "down": "#6f9fcd", "up": "#d9776f"}
_NAMED = {"none": GREY, "down": DOWN, "up": UP}


def draw_embedding(axes: Axes, embedding: pd.DataFrame, layout: str, colours: Colours) -> None:
    """The patients at the columns of one of the `LAYOUTS`."""
    patients = embedding.sample(frac=1, random_state=0)  # So that no subtype lies on top of all others.
    size = float(np.clip(70 / np.sqrt(len(patients)), 1.3, 4.2))
    x, y, fills = patients[f"{layout}_1"], patients[f"{layout}_2"], [colours[name] for name in patients["subtype"]]
    dense = len(patients) > MOST_DOTS
    axes.scatter(x, y, size**2, fills, edgecolors="white", linewidths=size / 16, alpha=0.9, rasterized=dense)
    if "sample" in patients:
        name_dots(axes, x, y, patients["sample"].astype(str) + "\n" + patients["subtype"].astype(str))
    name = "PC" if layout == "pca" else LAYOUTS[layout]
    axes.set(xticks=[], yticks=[], xlabel=f"{name} 1", ylabel=f"{name} 2")


def draw_volcano(axes: Axes, points: pd.DataFrame, most_names: int = 5) -> None:
    """One subtype's rows of `volcano` in one omics. Of the `labelled` ones, the highest on each side are named.

    An outlier is a diamond at the edge of the scale.
    """
    difference, height, calls = points["difference"], points["minus_log10_p"], points["call"]
    reach, top = max(_extent(difference.abs(), points), 1e-6), max(_extent(height, points), 2)
    x, y = difference.clip(-reach, reach), height.clip(upper=top)
    axes.set(xlim=(-1.15 * reach, 1.15 * reach), ylim=(0, 1.2 * top), ylabel=f"{MINUS}log₁₀ p")
    ranks = height.where(points["labelled"].astype(bool)).groupby(calls, observed=True).rank("first", ascending=False)
    named, beyond = ranks <= most_names, (x != difference) | (y != height)
    for (is_named, is_beyond, call), dots in x.groupby([named, beyond, calls], observed=True):
        colour, size = (_NAMED[call], 2.6) if is_named else (_CALLS[call], 1.9)
        style = {"marker": "D" if is_beyond else "o", "zorder": 2 + is_named + (call != "none") / 2}
        add_points(axes, dots, y[dots.index], colour, size + 0.5 * is_beyond, rasterized=len(x) > MOST_DOTS, **style)
    places = np.column_stack([x, y])
    name_dots(axes, x, y, map(_stands_for, points["feature"], points["n_features"]))
    name_points(axes, places[named], list(points["feature"][named]), places)


def _stands_for(feature: object, n_features: int) -> str:
    return f"{feature}\nand {n_features - 1:,} more here" if n_features > 1 else str(feature)


def _extent(values: pd.Series, points: pd.DataFrame) -> float:
    """How far an axis must reach, leaving out only what would squeeze the bulk of the features and markers."""
    is_marker = (points["call"] != "none").to_numpy()
    weights = points["n_features"].to_numpy(int)
    parts = np.repeat(values, weights), np.repeat(values[is_marker], weights[is_marker])
    bulk = max(np.quantile(part, 0.95, method="lower") for part in parts if len(part))
    kept = values[values <= np.where(is_marker, 4, 2) * bulk].max()
    return float(kept if 0 < 1.5 * kept < values.max() else values.max())


def draw_concordance(axes: Axes, markers: pd.DataFrame, colour: str, reach: float) -> None:
    """One subtype's rows of `validation_markers`, within `reach` of 0. Those that changed direction are grey."""
    axes.plot([-reach, reach], [-reach, reach], color=INK, linewidth=0.4, linestyle=(0, (4, 3)))
    axes.plot([-reach, reach, np.nan, 0, 0], [0, 0, np.nan, -reach, reach], color=PALE, linewidth=0.5, zorder=0)
    for concordant, dots in markers.groupby("concordant"):
        fill = colour if concordant else GREY
        add_points(axes, dots["difference_discovery"], dots["difference"], fill, 2.6, alpha=0.8)
        name_dots(axes, dots["difference_discovery"], dots["difference"], dots["feature"])
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), xlabel="Discovery cohort", ylabel="This cohort")


def draw_in_group(axes: Axes, table: pd.DataFrame, colours: Colours) -> None:
    """The in-group proportions of `validation_reproducibility`, beside the discovery cohort's and over chance."""
    places, fills = np.arange(len(table)), [colours[name] for name in table["subtype"]]
    add_boxes(axes, places - 0.3, 0, 0.6, table["igp_chance"].fillna(0), PALE)
    axes.vlines(places + 0.1, table["igp_low"], table["igp_high"], colors=fills, linewidths=1.0)
    axes.scatter(places + 0.1, table["igp"], s=18, c=fills, linewidths=0, zorder=3)
    add_points(axes, places - 0.1, table["igp_discovery"], MUTED, 3.8, markerfacecolor="white", markeredgewidth=0.7)
    axes.set(ylim=(0, 1.04), ylabel="In-group proportion")
    name_columns(axes, table["subtype"])
