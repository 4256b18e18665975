"""Enriched gene sets as bubble plots."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from omitype.analysis.contrasts import MAX_FDR
from omitype.figures.chart import Chart, Colours, Tables, colours_of, file_stems, has, records
from omitype.figures.page import FigurePage, margin_for, room_below
from omitype.figures.plots.grids import draw_bubbles
from omitype.figures.plots.heatmaps import draw_heatmap, draw_subtype_band
from omitype.figures.style import DIVERGING, GREY, MUTED, PAGE, SMALL
from omitype.figures.text import MINUS, percent

_MOST_TERMS, _MOST_SETS, _MOST_PATIENTS = 24, 30, 1000
_SCALES = {
    "up": LinearSegmentedColormap.from_list("up", ["#f6c7b6", "#d6604d", "#7a0c20"]),
    "down": LinearSegmentedColormap.from_list("down", ["#c3dcec", "#4393c3", "#0b3a6b"]),
}
_CAPTION = (
    "The best terms for each subtype's higher and lower markers, without those that repeat a better one. A bubble "
    f"marks an FDR below {MAX_FDR}: the darker, the smaller. Its area is the share of the markers that are in the set."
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


def score_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "pathway_scores", "pathway_score_means"):
        colours, means = colours_of(tables), tables["pathway_score_means"].dropna(subset="mean")
        place = {name: index for index, name in enumerate(colours)}
        leading = means[means["column"].isin(means["column"].unique()[:_MOST_SETS])]
        sets = leading.sort_values("mean", ascending=False, kind="stable").drop_duplicates("column")
        sets = sets.sort_values("subtype", key=lambda names: names.astype(str).map(place), kind="stable")
        scores = tables["pathway_scores"][["subtype", *sets["column"]]].dropna(how="all", subset=list(sets["column"]))
        scores = scores.sort_values("subtype", key=lambda names: names.astype(str).map(place), kind="stable")
        step = -(-len(scores) // _MOST_PATIENTS)
        yield Chart(
            "pathway_scores",
            "Pathway scores of each patient",
            f"The {len(sets)} scored sets that differ most between subtypes, beside the colour of the subtype in "
            f"which each is highest. Each column is a patient{f' (one in {step} is drawn)' if step > 1 else ''}.",
            partial(_scores, scores.iloc[::step], sets, colours),
        )


def term_title(term: str) -> str:
    """A gene set's name without its prefix or accession. Capitals stay: many words are gene symbols."""
    if match := re.fullmatch(r"(?:HALLMARK|REACTOME|KEGG)_(.+)", term):
        return match[1].replace("_", " ")
    return re.sub(r" \(GO:\d+\)$", "", term)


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
    weakest = -np.log10(MAX_FDR)
    largest = points["gene_ratio"].max()

    page, top, width, height = FigurePage(), 0.3, min(0.36 * len(colours), 1.7), 0.135 * len(rows)
    x = min(max(margin_for(names, 4, SMALL), 2.9), PAGE - 2 * width - 1.26)
    for direction, title in (("up", "Higher"), ("down", "Lower")):
        axes, shown = page.axes(x, top, width, height), points[points["direction"] == direction]
        area = draw_bubbles(axes, shown, names, colours, _SCALES[direction], (weakest, strongest), largest)
        axes.yaxis.set_visible(direction == "up")
        page.text(x + width / 2, top - 0.11, title, ha="center", weight="bold")
        x += width + 0.16

    page.colour_bar(x, top - 0.16, _SCALES["up"], ["", ""], f"{MINUS}log₁₀ FDR")
    page.colour_bar(x, top - 0.07, _SCALES["down"], [f"{weakest:.1f}", f"≥ {strongest:g}"], "")
    page.text(x, top + 0.42, "Share of markers", size=SMALL)
    for y, share in zip(top + np.array([0.56, 0.7, 0.84]), (0.2, 0.5, 1), strict=True):
        page.dot(x + 0.07, y, share * area, GREY)
        page.text(x + 0.2, y, percent(share * largest), size=SMALL, color=MUTED)
    return page.finish(top + max(height + 0.12 + room_below(axes), 0.96))


def _scores(scores: pd.DataFrame, sets: pd.DataFrame, colours: Colours) -> Figure:
    several = sets["omics"].nunique() > 1
    names = [term_title(row.term) + (f" ({row.omics})" if several else "") for row in records(sets)]
    values = scores[list(sets["column"])].astype(float).T.set_axis(names)
    limit = float(f"{np.nanpercentile(values.abs(), 98):.1g}") or 1.0
    page, left, height = FigurePage(), margin_for(names, 2.6, SMALL) + 0.08, 0.11 * len(sets)
    axes = page.axes(left, 0.27, PAGE - left - 0.06, height)
    draw_heatmap(axes, values, scores["subtype"], [colours[name] for name in sets["subtype"]], limit)
    draw_subtype_band(axes, scores["subtype"], colours)
    bottom = height + 0.32
    page.colour_bar(PAGE - 0.96, bottom, DIVERGING, [f"{MINUS}{limit:g}", "0", f"{limit:g}"], "Score")
    return page.finish(bottom + max(0.12 + page.key(left, bottom + 0.12, colours, PAGE - left - 1.16), 0.38))
