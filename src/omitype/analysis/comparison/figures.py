"""Several methods, and each omics alone, side by side."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.analysis.comparison.verdict import order_in_words, ranked
from omitype.figures.chart import Chart, Tables, has
from omitype.figures.page import FigurePage, margin_for, room_below
from omitype.figures.plots.bars import draw_bars
from omitype.figures.plots.grids import draw_shaded_table
from omitype.figures.style import ACCENT, FAINT, GREY, INK, PAGE, SEQUENTIAL
from omitype.figures.text import DASH, MINUS, decimal, width_of

_KINDS = {"method": ACCENT, "omics": GREY}
_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "stability": ("Refit agreement", decimal),
    "silhouette": ("Silhouette", decimal),
    "survival_p": (f"Survival, {MINUS}log₁₀ p", partial(decimal, places=1)),
    "n_enriched": ("Clinical parameters", partial(decimal, places=0)),
    "nmi": ("NMI", decimal),
    "ari": ("ARI", decimal),
}


def charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "comparison"):
        survival = (
            " In the survival column, 1.3 is p = 0.05. Choosing a method for its survival p makes that p too small: "
            "report the corrected one from the table."
        )
        yield Chart(
            "comparison",
            "The methods side by side",
            f"Longer is better in every column. {order_in_words(tables['comparison'])}"
            + (survival if "survival_p" in tables["comparison"] else ""),
            partial(_scores, ranked(tables["comparison"])),
        )


def agreement_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "comparison", "comparison_agreement") and len(tables["comparison"]) > 1:
        titles = ranked(tables["comparison"]).set_index("method")["title"]
        pairs = tables["comparison_agreement"].set_index(["first", "second"])["ari"].unstack()
        yield Chart(
            "comparison_agreement",
            "Agreement between the methods",
            "The adjusted Rand index of each pair, on the patients that both cover: 1 for the same subtypes, and near "
            "0 for unrelated ones.",
            partial(_agreement, pairs.reindex(titles.index, columns=titles.index).to_numpy(float), list(titles)),
        )


def _scores(table: pd.DataFrame) -> Figure:
    measures = [name for name in _MEASURES if name in table and table[name].notna().any()]
    page, top, step = FigurePage(), 0.24, 0.165
    left, height = margin_for(table["title"], 1.4), step * len(table)
    # Each column has room for its title, and an equal share of the rest.
    needed = np.array([max(width_of(_MEASURES[name][0], bold=True) + 0.16, 0.7) for name in measures])
    widths = np.minimum(needed + (PAGE - left - needed.sum()) / max(len(measures), 1), 1.9)
    starts, width = left + widths.cumsum() - widths, left + widths.sum() - 0.08
    page.boxes(0.04, top + step * np.arange(0, len(table), 2), width, step, FAINT)
    page.boxes(0.04, top, width, 0.007, INK)
    for name, start, across in zip(measures, starts, widths, strict=True):
        title, form = _MEASURES[name]
        values = table.set_index("title")[name].astype(float)
        values, reach = (-values.map(np.log10), 1.5) if name == "survival_p" else (values, 1e-9)
        bounds = table.get(f"{name}_is_bound", pd.Series(False, table.index)).eq(True)
        words = [
            DASH if np.isnan(value) else f"≥{form(value)}" if bound else form(value)
            for value, bound in zip(values, bounds, strict=True)
        ]
        axes = page.axes(start, top, across - 0.36, height)
        draw_bars(axes, values, words, [_KINDS[kind] for kind in table["kind"]], reach)
        axes.yaxis.set_visible(name == measures[0])
        page.title(start, top - 0.11, title, across - 0.02)
    bottom = top + height + 0.12
    key = {"All omics": ACCENT, "One omics alone": GREY} if table["kind"].nunique() > 1 else {}
    return page.finish(bottom + page.key(left, bottom, key, 3))


def _agreement(ari: np.ndarray, titles: list[str]) -> Figure:
    page, left, height = FigurePage(), margin_for(titles, 1.4), 0.2 * len(titles)
    width, itself = min(PAGE - left - 1.1, 0.9 * len(titles)), np.eye(len(titles), dtype=bool)
    axes = page.axes(left, 0.06, width, height)
    words = np.where(itself, "", np.vectorize(decimal)(ari))
    draw_shaded_table(axes, pd.DataFrame(np.where(itself, np.nan, ari), titles, titles), words)
    page.colour_bar(left + width + 0.14, 0.06, SEQUENTIAL, ["0", "0.5", "1"], "Adjusted Rand index")
    return page.finish(height + 0.12 + room_below(axes))
