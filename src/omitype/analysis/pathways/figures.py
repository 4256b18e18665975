"""Enriched gene sets as bubble plots."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, file_stems, has, records
from omitype.figures.sheet import Sheet
from omitype.figures.style import FAINT, GREY, INK, MUTED, PAGE, SMALL
from omitype.figures.terms import term_title
from omitype.figures.text import MINUS, fit, percent, widest

_MOST_TERMS = 24
_SLACK = 1.06  # Hinted for pixels, a long name comes out a little wider.
_SCALES = {
    "up": LinearSegmentedColormap.from_list("up", ["#f6c7b6", "#d6604d", "#7a0c20"]),
    "down": LinearSegmentedColormap.from_list("down", ["#c3dcec", "#4393c3", "#0b3a6b"]),
}
_CAPTION = (
    "The best terms for each subtype's higher and lower markers, without those that repeat a better one. A bubble "
    "marks an FDR below 0.05: the darker, the smaller. Its area is the share of the markers that are in the set."
)


def charts(tables: Tables) -> Iterator[Chart]:
    """A figure per collection for the main omics, and one in all for each other omics."""
    if not has(tables, "pathways"):
        return
    pathways, colours = tables["pathways"], colours_of(tables)
    sizes = pathways.groupby("omics", sort=False, observed=True).size().sort_values(ascending=False, kind="stable")
    parts: list[tuple[str, str, pd.DataFrame]] = []
    for omics in sorted(sizes.index, key=lambda name: name not in expression_omics(tables)):
        rows = pathways[pathways["omics"] == omics]
        if parts:
            parts.append((f"{omics}", f"Gene sets enriched in {omics}", rows))
            continue
        for collection, terms in rows.groupby("collection", sort=False, observed=True):
            parts.append((f"{omics} {collection}", f"{collection}: terms enriched in {omics}", terms))
    stems = file_stems((label for label, _, _ in parts), 60)
    for index, (label, title, terms) in enumerate(parts):
        caption = _CAPTION if index == 0 else "Read as the first bubble plot."
        yield Chart(f"enrichment_{stems[label]}", title, caption, partial(_bubbles, terms, colours))


def expression_omics(tables: Tables) -> list[str]:
    """The omics, if any, that the analysis took for gene expression and scored pathways in."""
    return list(tables["pathway_score_means"]["omics"].unique()) if has(tables, "pathway_score_means") else []


def distinct_terms(pathways: pd.DataFrame) -> pd.DataFrame:
    """The rows that do not repeat a better term."""
    return pathways[pathways["redundant_with"].fillna("") == ""]


def _leading_terms(terms: pd.DataFrame, colours: Colours) -> pd.DataFrame:
    """Each list's best term, then each list's second, and so on while there is room; in diagonal order."""
    best = distinct_terms(terms).sort_values("p", kind="stable")
    best = best.assign(turn=best.groupby(["subtype", "direction"], observed=True).cumcount())
    chosen = best.sort_values("turn", kind="stable").drop_duplicates(["collection", "term"]).head(_MOST_TERMS)
    place = chosen["subtype"].astype(str).map({name: index for index, name in enumerate(colours)})
    return chosen.assign(place=place, down=chosen["direction"] == "down").sort_values(["down", "place", "p"])


def _bubbles(terms: pd.DataFrame, colours: Colours) -> Figure:
    rows = _leading_terms(terms, colours)[["collection", "term"]].assign(row=lambda rows: range(len(rows)))
    points = terms.merge(rows)
    several = terms["collection"].nunique() > 1
    names = [term_title(row.term) + f" ({row.collection})" * several for row in records(rows)]
    across = min(0.36, 1.7 / len(colours))
    block = across * len(colours)
    left = min(max(widest(names, 4, SMALL) * _SLACK + 0.12, 2.9), PAGE - 2 * block - 1.26)
    sheet, top, step = Sheet(), 0.3, 0.135
    height = step * len(rows)
    sheet.row_labels(left - 0.07, top, step, names, (left - 0.11) / _SLACK, SMALL)

    strength = -np.log10(points["fdr"].clip(lower=1e-300).to_numpy(float))
    weakest, strongest = -np.log10(0.05), float(np.ceil(np.clip(np.percentile(strength, 90), 3, 20)))
    largest = points["gene_ratio"].max()
    area = min(step, across) ** 2 * 72**2 * 0.9 / largest
    column = points["subtype"].astype(str).map({name: index for index, name in enumerate(colours)}).to_numpy()
    below = 0.0
    for side, (direction, scale) in enumerate(_SCALES.items()):
        x = left + side * (block + 0.14)
        sheet.boxes(x, top + step * np.arange(0, len(rows), 2), block, step, FAINT)
        sheet.boxes(
            x + across * np.arange(len(colours)) + 0.01,
            top + height + 0.02,
            across - 0.02,
            0.05,
            list(colours.values()),
        )
        sheet.text(x + block / 2, top - 0.11, {"up": "Higher", "down": "Lower"}[direction], ha="center", weight="bold")
        sheet.lines([[(x, top), (x + block, top)]])
        below = sheet.column_labels(x, top + height + 0.07, across, list(colours))
        here = (points["direction"] == direction).to_numpy()
        fills = scale((strength[here] - weakest) / (strongest - weakest))
        centres = x + (column[here] + 0.5) * across, top + (points["row"][here] + 0.5) * step
        sheet.dots(*centres, points["gene_ratio"][here] * area, fills, edgecolors=INK, linewidths=0.25)

    x = left + 2 * block + 0.32
    sheet.colour_bar(x, top - 0.16, _SCALES["up"], ["", ""], f"{MINUS}log₁₀ FDR")
    sheet.colour_bar(x, top - 0.07, _SCALES["down"], ["1.3", f"≥ {strongest:g}"], "")
    sheet.text(x, top + 0.42, "Share of markers", size=SMALL)
    examples = largest * np.array([0.2, 0.5, 1])
    sheet.dots(x + 0.07, top + 0.56 + 0.14 * np.arange(3), examples * area, GREY, linewidths=0)
    for index, share in enumerate(examples):
        sheet.text(x + 0.2, top + 0.56 + 0.14 * index, fit(percent(share), 1), size=SMALL, color=MUTED)
    return sheet.finish(max(top + height + 0.12 + below, top + 0.96))
