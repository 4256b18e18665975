"""Enriched gene sets as bubble plots."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, file_stems, has, records
from omitype.figures.page import FigurePage, margin_for, room_below
from omitype.figures.plots.grids import draw_bubbles
from omitype.figures.style import GREY, MUTED, PAGE, SMALL
from omitype.figures.terms import term_title
from omitype.figures.text import MINUS, percent

_MOST_TERMS = 24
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
    points, several = terms.merge(rows), terms["collection"].nunique() > 1
    names = [term_title(row.term) + (f" ({row.collection})" if several else "") for row in records(rows)]
    strongest = float(np.ceil(np.clip(np.percentile(-np.log10(points["fdr"].clip(lower=1e-300)), 90), 3, 20)))
    largest = points["gene_ratio"].max()

    page, top, width, height = FigurePage(), 0.3, min(0.36 * len(colours), 1.7), 0.135 * len(rows)
    x = min(max(margin_for(names, 4, SMALL), 2.9), PAGE - 2 * width - 1.26)
    for direction, title in (("up", "Higher"), ("down", "Lower")):
        axes, shown = page.axes(x, top, width, height), points[points["direction"] == direction]
        area = draw_bubbles(axes, shown, names, colours, _SCALES[direction], strongest, largest)
        axes.yaxis.set_visible(direction == "up")
        page.text(x + width / 2, top - 0.11, title, ha="center", weight="bold")
        x += width + 0.16

    page.colour_bar(x, top - 0.16, _SCALES["up"], ["", ""], f"{MINUS}log₁₀ FDR")
    page.colour_bar(x, top - 0.07, _SCALES["down"], ["1.3", f"≥ {strongest:g}"], "")
    page.text(x, top + 0.42, "Share of markers", size=SMALL)
    for y, share in zip(top + np.array([0.56, 0.7, 0.84]), (0.2, 0.5, 1), strict=True):
        page.dot(x + 0.07, y, share * area, GREY)
        page.text(x + 0.2, y, percent(share * largest), size=SMALL, color=MUTED)
    return page.finish(top + max(height + 0.12 + room_below(axes), 0.96))
