"""Several methods, and each omics alone, side by side."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Tables, has
from omitype.figures.grid import draw_grid
from omitype.figures.sheet import Sheet
from omitype.figures.style import ACCENT, FAINT, GREY, PAGE, SEQUENTIAL, SMALL
from omitype.figures.text import DASH, MINUS, decimal, widest

_KINDS = {"method": ACCENT, "omics": GREY}
_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "stability": ("Stability", decimal),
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
            "Longer is better in every column." + survival * ("survival_p" in tables["comparison"]),
            partial(_scores, tables["comparison"]),
        )


def agreement_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "comparison", "comparison_agreement") and len(tables["comparison"]) > 1:
        titles = tables["comparison"].set_index("method")["title"]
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
    sheet, top, step = Sheet(), 0.24, 0.165
    left = widest(table["title"], 1.4) + 0.2
    across, rows = min((PAGE - left) / max(len(measures), 1), 1.9), top + step * np.arange(len(table))
    sheet.boxes(0.04, rows[::2], left + across * len(measures) - 0.08, step, FAINT)
    sheet.row_labels(left - 0.12, top, step, table["title"], 1.4)
    sheet.lines([[(0.04, top), (left + across * len(measures) - 0.04, top)]])
    for column, name in enumerate(measures):
        title, form = _MEASURES[name]
        values = table[name].to_numpy(float)
        values = -np.log10(values) if name == "survival_p" else values
        low, high = min(np.nanmin(values), 0), max(np.nanmax(values), 1.5 if name == "survival_p" else 1e-9)
        scale = (across - 0.36) / (high - low)
        zero = left + column * across - low * scale
        sheet.title(left + column * across, top - 0.11, title, across - 0.02)
        lengths = np.nan_to_num(values) * scale
        sheet.boxes(zero, rows + 0.035, lengths, step - 0.07, [_KINDS[kind] for kind in table["kind"]])
        bounds = table.get(f"{name}_is_bound", pd.Series(False, table.index)).eq(True)
        for y, length, value, bound in zip(rows, lengths, values, bounds, strict=True):
            text = DASH if np.isnan(value) else "≥" * bound + form(value)
            sheet.text(zero + max(length, 0) + 0.035, y + step / 2, text, size=SMALL)
    bottom = rows[-1] + step + 0.12
    if table["kind"].nunique() > 1:
        bottom += sheet.key(left, bottom, {"All omics": ACCENT, "One omics alone": GREY}, 3)
    return sheet.finish(bottom)


def _agreement(ari: np.ndarray, titles: list[str]) -> Figure:
    sheet, top, down = Sheet(), 0.06, 0.2
    left = widest(titles, 1.4) + 0.14
    across = min((PAGE - left - 1.1) / len(titles), 0.9)
    words = np.array([[decimal(value) for value in row] for row in ari])
    np.fill_diagonal(words, "")
    fills = SEQUENTIAL(np.nan_to_num(ari).clip(0, 1))
    fills[np.diag_indices(len(titles))] = 1
    draw_grid(sheet, left, top, across, down, fills, words)
    sheet.row_labels(left - 0.06, top, down, titles, 1.4)
    sheet.colour_bar(left + across * len(titles) + 0.14, top, SEQUENTIAL, ["0", "0.5", "1"], "Adjusted Rand index")
    bottom = top + down * len(titles)
    return sheet.finish(bottom + 0.06 + sheet.column_labels(left, bottom, across, titles))
