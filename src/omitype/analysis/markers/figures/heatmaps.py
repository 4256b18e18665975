"""Features by patients: the markers of every omics, mutations, and pathway scores."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has, records
from omitype.figures.page import FigurePage, margin_for
from omitype.figures.plots.heatmaps import ALTERATIONS, draw_heatmap, draw_oncoprint, draw_subtype_band, draw_tracks
from omitype.figures.style import DIVERGING, PAGE, SMALL
from omitype.figures.terms import term_title
from omitype.figures.text import MINUS, fit
from omitype.figures.variables import ColouredVariable, clinical_variables, leading_variables

_MOST_TRACKS, _MOST_ROWS, _MOST_SETS, _MOST_PATIENTS = 7, 90, 30, 1000


def marker_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "heatmap", "heatmap_features"):
        variables = clinical_variables(tables)
        truth = list(tables["agreement"]["truth"]) if has(tables, "agreement") else []
        tracks = [variables[name] for name in dict.fromkeys(truth + leading_variables(tables)) if name in variables]
        features = _leading_features(tables["heatmap_features"])
        yield Chart(
            "heatmap",
            "The leading markers in each omics",
            f"Each column is a patient{_sampled(tables, 'heatmap')} and each row a feature, beside the colour of the "
            "subtype that it marks. Grey means not measured; white in a clinical track means unknown.",
            partial(_markers, tables["heatmap"], features, tracks[:_MOST_TRACKS], colours_of(tables)),
        )


def mutation_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "oncoprint", "oncoprint_features"):
        yield Chart(
            "oncoprint",
            "Alterations by subtype",
            f"Each column is a patient{_sampled(tables, 'oncoprint')}. On the right are the share of all patients with "
            "the alteration, and the colour of the subtype that it marks most surely by being commoner there, or "
            "rarer, with the FDR of Fisher's test of that subtype against the rest.",
            partial(_oncoprint, tables["oncoprint"], tables["oncoprint_features"], colours_of(tables)),
        )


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


def _leading_features(features: pd.DataFrame) -> pd.DataFrame:
    """As many rows as can be named on a page: each subtype's first in each omics, then its second, and so on."""
    turn = features.groupby(["omics", "subtype"], observed=True).cumcount()
    counts = turn.value_counts().sort_index().cumsum()
    return features[turn < max((counts <= _MOST_ROWS).sum(), 1)].head(2 * _MOST_ROWS)


def _sampled(tables: Tables, name: str) -> str:
    shown, everyone = len(tables[name]), len(tables["subtypes"])
    return f" ({shown:,} of {everyone:,})" if shown < everyone else ""


def _markers(
    heatmap: pd.DataFrame, features: pd.DataFrame, tracks: Sequence[ColouredVariable], colours: Colours
) -> Figure:
    page, left, width, y = FigurePage(), 0.3, PAGE - 1.4, 0.27
    subtypes, step = heatmap.set_index("sample")["subtype"], float(np.clip(6.6 / len(features), 0.074, 0.11))
    if tracks:
        draw_tracks(page.axes(left, y, width, 0.105 * len(tracks)), tracks, subtypes)
        y += 0.105 * len(tracks) + 0.04
    for omics, rows in features.groupby("omics", sort=False, observed=True):
        height, values = step * len(rows), heatmap[list(rows["column"])].T.set_axis(rows["feature"])
        axes = page.axes(left, y, width, height, gaps=(0, 0.13))
        draw_heatmap(axes, values, subtypes, [colours[name] for name in rows["subtype"]], side="right")
        axes.set_ylabel(fit(omics, max(height, 0.3), bold=True), weight="bold")
        y += height + 0.06
    draw_subtype_band(page.figure.axes[0], subtypes, colours)
    page.colour_bar(left + width + 0.05, y + 0.02, DIVERGING, [f"{MINUS}3", "0", "3"], "z-score")
    keys = [("Subtype", colours), *((track.title, track.key) for track in tracks)]
    return page.finish(y + 0.08 + max(page.titled_keys(y + 0.03, left + width, keys), 0.34))


def _oncoprint(oncoprint: pd.DataFrame, features: pd.DataFrame, colours: Colours) -> Figure:
    several = features["omics"].nunique() > 1
    names = [f"{row.feature} ({row.omics})" if several else row.feature for row in records(features)]
    page, left, height = FigurePage(), margin_for(names, 1.3, SMALL), 0.115 * len(features)
    axes = page.axes(left, 0.27, PAGE - left - 1.75, height)
    draw_oncoprint(axes, oncoprint[list(features["column"])].T.set_axis(names), oncoprint["subtype"], features, colours)
    draw_subtype_band(axes, oncoprint["subtype"], colours)
    keys = [("Subtype", colours), ("Feature", ALTERATIONS)]
    return page.finish(height + 0.39 + page.titled_keys(height + 0.34, PAGE, keys))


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
