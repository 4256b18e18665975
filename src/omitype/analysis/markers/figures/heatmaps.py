"""Features by patients: the markers of every omics, mutations, and pathway scores."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has, records
from omitype.figures.sheet import Sheet
from omitype.figures.style import DIVERGING, MUTED, PAGE, SMALL
from omitype.figures.terms import term_title
from omitype.figures.text import MINUS, fit, p_value, percent, widest
from omitype.figures.tracks import draw_subtype_band, draw_track_keys, draw_tracks, key_of, runs
from omitype.figures.variables import Variable, clinical_variables, leading_variables

_MOST_TRACKS, _MOST_ROWS, _MOST_SETS, _MOST_PATIENTS = 7, 90, 30, 1000
_ALTERATIONS = {"Not altered": "#e4e7ea", "Altered": "#27303b"}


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
            f"which each is highest. Each column is a patient{f' (one in {step} is drawn)' * (step > 1)}.",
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


def _draw_block(
    sheet: Sheet, box: tuple[float, float, float, float], values: np.ndarray, limit: float, marks: Sequence[str]
) -> None:
    """Features by patients within `limit` of 0, with a strip of one colour per row on the left."""
    left, top, _, height = box
    sheet.canvas(*box).imshow(DIVERGING(values / (2 * limit) + 0.5, bytes=True))
    starts, lengths = runs(np.array(marks))
    step = height / len(values)
    sheet.boxes(left - 0.08, top + starts * step, 0.05, lengths * step, np.array(marks)[starts])


def _markers(heatmap: pd.DataFrame, features: pd.DataFrame, tracks: Sequence[Variable], colours: Colours) -> Figure:
    sheet, left, width = Sheet(), 0.3, PAGE - 1.4
    borders = draw_subtype_band(sheet, left, 0.16, width, heatmap["subtype"].to_numpy(), colours)
    y = 0.27 + draw_tracks(sheet, left, 0.27, width, heatmap["sample"], tracks)
    step = float(np.clip(6.6 / len(features), 0.074, 0.11))
    size = min(step * 68, SMALL)
    for omics, rows in features.groupby("omics", sort=False, observed=True):
        height, values = step * len(rows), heatmap[list(rows["column"])].to_numpy(float).T
        _draw_block(sheet, (left, y, width, height), values, 3, [colours[name] for name in rows["subtype"]])
        name = fit(omics, max(height, 0.3), bold=True)
        sheet.text(
            0.16, y + height / 2, name, weight="bold", rotation=90, rotation_mode="anchor", ha="center", va="baseline"
        )
        for row, feature in enumerate(rows["feature"]):
            sheet.text(left + width + 0.05, y + (row + 0.5) * step, fit(feature, 1.0, size), size=size)
        y += height + 0.06
    sheet.lines([[(x, 0.15), (x, y)] for x in borders], "white", 1.2)
    sheet.colour_bar(left + width + 0.05, y + 0.02, DIVERGING, [f"{MINUS}3", "0", "3"], "z-score")
    keys = [("Subtype", colours), *map(key_of, tracks)]
    return sheet.finish(y + 0.08 + max(draw_track_keys(sheet, 0.04, y + 0.03, left + width, keys), 0.34))


def _oncoprint(oncoprint: pd.DataFrame, features: pd.DataFrame, colours: Colours) -> Figure:
    several = features["omics"].nunique() > 1
    names = [f"{row.feature} ({row.omics})" if several else row.feature for row in records(features)]
    sheet, top, step = Sheet(), 0.27, 0.115
    left, height = widest(names, 1.3, SMALL) + 0.12, step * len(features)
    width = PAGE - left - 1.75
    borders = draw_subtype_band(sheet, left, 0.16, width, oncoprint["subtype"].to_numpy(), colours)
    scale = ListedColormap(list(_ALTERATIONS.values())).with_extremes(bad="white")
    values = oncoprint[list(features["column"])].astype(float).to_numpy().T
    sheet.canvas(left, top, width, height).imshow(scale(values, bytes=True))
    rows = top + step * np.arange(len(features))
    sheet.lines([[(left, y), (left + width, y)] for y in rows[1:]], "white", 1.2)
    sheet.lines([[(x, 0.15), (x, top + height)] for x in borders], "white", 1.5)
    sheet.row_labels(left - 0.05, top, step, names, 1.3, SMALL)
    sheet.row_labels(left + width + 0.33, top, step, map(percent, features["share"]), 1, SMALL)
    sheet.text(left + width + 0.33, 0.19, "Altered", size=SMALL, color=MUTED, ha="right")
    marks = {"Commoner in": ("subtype", "fdr"), "Rarer in": ("lacking", "fdr_lacking")}
    for place, (title, (subtype, fdr)) in enumerate(marks.items()):
        x, marked = left + width + 0.45 + 0.68 * place, features.reindex(columns=[subtype, fdr])
        is_marker = (marked[fdr] < 0.05).to_numpy()
        sheet.text(x, 0.19, title, size=SMALL, color=MUTED)
        sheet.boxes(x, rows[is_marker] + 0.02, 0.075, 0.075, [colours[name] for name in marked[subtype][is_marker]])
        for y, value in zip(rows[is_marker], marked[fdr][is_marker], strict=True):
            sheet.text(x + 0.11, y + step / 2, p_value(value), size=SMALL)
    keys = [("Subtype", colours), ("Feature", _ALTERATIONS)]
    return sheet.finish(top + height + 0.12 + draw_track_keys(sheet, 0.04, top + height + 0.07, PAGE, keys))


def _scores(scores: pd.DataFrame, sets: pd.DataFrame, colours: Colours) -> Figure:
    several = sets["omics"].nunique() > 1
    names = [term_title(row.term) + f" ({row.omics})" * several for row in records(sets)]
    sheet, top, step = Sheet(), 0.27, 0.11
    left, height = widest(names, 2.6, SMALL) + 0.2, step * len(sets)
    width = PAGE - left - 0.06
    borders = draw_subtype_band(sheet, left, 0.16, width, scores["subtype"].to_numpy(), colours)
    values = scores[list(sets["column"])].to_numpy(float).T
    limit = float(f"{np.nanpercentile(np.abs(values), 98):.1g}") or 1.0
    _draw_block(sheet, (left, top, width, height), values, limit, [colours[name] for name in sets["subtype"]])
    sheet.row_labels(left - 0.13, top, step, names, 2.6, SMALL)
    sheet.lines([[(x, 0.15), (x, top + height)] for x in borders], "white", 1.2)
    bottom = top + height + 0.05
    sheet.colour_bar(PAGE - 0.96, bottom, DIVERGING, [f"{MINUS}{limit:g}", "0", f"{limit:g}"], "Score")
    return sheet.finish(bottom + max(0.12 + sheet.key(left, bottom + 0.12, colours, width - 1.1), 0.38))
