"""Scores by subtype, as a grid of shaded cells. It has no axes, which makes it quick to draw."""

import numpy as np
import pandas as pd
from matplotlib.colors import Colormap
from matplotlib.figure import Figure

from omitype.figures.chart import Colours
from omitype.figures.page import FigurePage
from omitype.figures.style import COLUMN, DIVERGING, PAGE, SMALL, ink_on
from omitype.figures.text import MINUS, fit, widest, wrapped

_LINE, _PADDING, _GAP = 0.098, 0.04, 0.012
_SLACK = 1.16  # A viewer without Arial's like falls back on a font that is this much wider.
_NARROWEST_CELL, _WIDEST_CELL = 0.1, 0.75


def score_grid(
    tests: pd.DataFrame,
    colours: Colours,
    label: str = "Mean z-score",
    limit: float = 1.5,
    max_fdr: float = 0.05,
    scale: Colormap = DIVERGING,
) -> Figure:
    """A row for each `score`, in the order of `tests`, and a column for each `subtype`.

    `tests` is as `compare_scores` gives it. A cell's shade is its `z`, within `limit` of 0, and a dot marks an
    `fdr_subtype` under `max_fdr`. Long names wrap. The figure takes half the page if that is enough.
    """
    names, k = list(tests["score"].unique()), len(colours)
    margin = min(widest(names, np.inf, SMALL) * _SLACK + 0.14, PAGE - max(k * _NARROWEST_CELL, 3.2))
    wanted = float(np.clip(widest(colours, np.inf, SMALL) + 0.08, 0.26, _WIDEST_CELL))
    page = FigurePage(COLUMN if margin + k * min(wanted, 0.3) + 0.06 <= COLUMN else PAGE)
    cell = min((page.width - margin - 0.06) / k, max(wanted, 0.5))
    left = margin + (page.width - margin - 0.06 - k * cell) / 2
    lines = wrap_names(names, left - 0.06)
    heights = np.array(list(map(row_height, lines)))
    tops = _name_subtypes(page, left, cell, colours) + heights.cumsum() - heights

    name_rows_in_full(page, left - 0.06, tops + (heights - _GAP) / 2, lines)
    row = pd.Index(names).get_indexer(pd.Index(tests["score"]))
    x = left + cell * pd.Index(list(colours)).get_indexer(pd.Index(tests["subtype"].astype(str)))
    fills = scale(0.5 + tests["z"].to_numpy(float) / (2 * limit))
    page.boxes(x, tops[row], cell - _GAP, heights[row] - _GAP, fills)
    inks = np.where(tests["fdr_subtype"].to_numpy(float) < max_fdr, [ink_on(fill) for fill in fills], "")
    for ink in sorted(set(inks) - {""}):
        page.dot((x + (cell - _GAP) / 2)[inks == ink], (tops + (heights - _GAP) / 2)[row][inks == ink], 7, ink)

    bottom, key = tops[-1] + heights[-1] + 0.04, max(left + k * cell - 0.9, 1.0)
    page.colour_bar(key, bottom, scale, [f"{MINUS}{limit:g}", "0", f"{limit:g}"], label)
    page.dot(key - 0.76, bottom + 0.165, 7, ink_on("white"))
    page.text(key - 0.69, bottom + 0.165, f"FDR < {max_fdr:g}", size=SMALL)
    return page.finish(bottom + 0.38)


def wrap_names(names: list[str], right: float) -> list[list[str]]:
    """Each name as lines that fit between the page's left edge and `right`."""
    return [wrapped(name, (right - 0.05) / _SLACK, SMALL) for name in names]


def row_height(lines: list[str]) -> float:
    return len(lines) * _LINE + _PADDING


def name_rows_in_full(page: FigurePage, right: float, middles: np.ndarray, names: list[list[str]]) -> None:
    """Each row's name, as the lines that `wrap_names` gives, centred on its middle."""
    for middle, lines in zip(middles, names, strict=True):
        for place, line in enumerate(lines):
            page.text(right, middle + (place - (len(lines) - 1) / 2) * _LINE, line, size=SMALL, ha="right")


def _name_subtypes(page: FigurePage, left: float, cell: float, colours: Colours) -> float:
    """Each subtype's name, upright if need be, over a bar of its colour. Returns where the grid begins."""
    names = [fit(name, 1.2, SMALL) for name in colours]
    longest = widest(names, np.inf, SMALL) * _SLACK
    is_upright = longest > cell - 0.02
    bar = (longest if is_upright else _LINE) + 0.08
    for place, name in enumerate(names):
        x = left + (place + 0.5) * cell
        if is_upright:
            page.text(x, bar - 0.04, name, size=SMALL, rotation=90, rotation_mode="anchor")
        else:
            page.text(x, bar - 0.08, name, size=SMALL, ha="center")
    page.boxes(left + cell * np.arange(len(names)), bar, cell - _GAP, 0.05, list(colours.values()))
    return bar + 0.08
