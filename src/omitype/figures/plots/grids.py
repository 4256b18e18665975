"""Small tables with named rows and columns: as shaded cells, and as bubbles."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize

from omitype.figures.chart import Colours
from omitype.figures.plots.marks import (
    add_boxes,
    add_text,
    inches_of,
    name_columns,
    name_rows,
    name_subtype_columns,
    small_type,
)
from omitype.figures.style import FAINT, INK, SEQUENTIAL, ink_on
from omitype.figures.text import width_of


def draw_shaded_table(axes: Axes, shades: pd.DataFrame, words: np.ndarray, colours: Colours | None = None) -> None:
    """Cells shaded from 0 to 1, with their `words` if those fit. Give `colours` if the columns are subtypes."""
    rows, columns = np.indices(shades.shape).reshape(2, -1)
    fills = SEQUENTIAL(shades.to_numpy(float).clip(0, 1).ravel())
    add_boxes(axes, columns - 0.5, rows - 0.5, 1, 1, fills, edgecolors="white", linewidths=1.4)
    largest = (inches_of(axes)[0] / shades.shape[1] - 0.04) / max(width_of(word or " ", 1) for word in words.flat)
    size = min(largest, small_type() * 7 / 6)
    for row, column, word, fill in zip(rows, columns, words.flat, fills, strict=True):
        if word and size >= 5:
            add_text(axes, column, row, word, ha="center", size=size, color=ink_on(fill))
    name_rows(axes, shades.index)
    if colours:
        name_subtype_columns(axes, {name: colours[name] for name in shades.columns})
    else:
        name_columns(axes, shades.columns)


def draw_bubbles(
    axes: Axes,
    points: pd.DataFrame,
    names: list[str],
    colours: Colours,
    scale: Colormap,
    strengths: tuple[float, float],
    largest: float,
    heights: np.ndarray | None = None,
) -> float:
    """A bubble for each of `points`, at its `row` among `names` and in its `subtype`'s column.

    Its shade is -log10 of its `fdr`, between the two `strengths`. Its area is its `gene_ratio`, and one of `largest`
    fills a cell. Returns that area in square points, for a key. With `heights`, the rows are in those proportions, and
    the caller names them.
    """
    rows = np.ones(len(names)) if heights is None else heights / heights.min()
    middles = rows.cumsum() - rows / 2 - 0.5
    area = 0.9 * (72 * (inches_of(axes) / [len(colours), rows.sum()]).min()) ** 2
    strength = -np.log10(points["fdr"].clip(lower=1e-300).to_numpy(float))
    fills = scale(Normalize(*strengths)(strength))
    columns = pd.Index(list(colours)).get_indexer(pd.Index(points["subtype"].astype(str)))
    add_boxes(axes, -0.5, (middles - rows / 2)[::2], len(colours), rows[::2], FAINT)
    areas = points["gene_ratio"] / largest * area
    axes.scatter(columns, middles[points["row"].to_numpy(int)], areas, fills, edgecolors=INK, linewidths=0.25)
    if heights is None:
        name_rows(axes, names, small_type())
    else:
        axes.set_ylim(rows.sum() - 0.5, -0.5)
        axes.yaxis.set_visible(False)
        axes.spines["left"].set_visible(False)
    name_subtype_columns(axes, colours)
    axes.spines["top"].set_visible(True)
    return area
