"""The markers as a heatmap, as volcano plots and as an oncoprint, and survival by their levels."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omitype.analysis.contrasts import MAX_FDR
from omitype.figures.chart import Chart, Colours, Tables, colours_of, file_stems, has, records, where
from omitype.figures.page import FigurePage, margin_for
from omitype.figures.plots.heatmaps import draw_heatmap, draw_subtype_band, draw_tracks
from omitype.figures.plots.oncoprint import draw_oncoprint
from omitype.figures.plots.scatter import draw_volcano
from omitype.figures.plots.survival import YEAR, draw_kaplan_meier
from omitype.figures.style import DIVERGING, PAGE, SMALL
from omitype.figures.text import MINUS, fit, p_equals
from omitype.figures.variables import ColouredVariable, clinical_variables, leading_variables

_MOST_TRACKS, _MOST_ROWS, _MOST_PANELS = 7, 90, 20
_MARKER_GROUPS = {"low": "#4f7599", "middle": "#b4b9bf", "high": "#9c4f5a"}
_SPLITS = {"mean": "At the mean", "thirds": "In thirds"}


def heatmap_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "heatmap", "heatmap_features"):
        features = leading_features(tables["heatmap_features"])
        yield Chart(
            "heatmap",
            "The leading markers in each omics",
            f"Each column is a patient{_sampled(tables, 'heatmap')} and each row a feature, beside the colour of the "
            "subtype that it marks: first its higher markers, then its lower. One that marks two subtypes stands once. "
            "Grey means not measured; white in a clinical track means unknown.",
            partial(heatmap_figure, tables["heatmap"], features, tracks_of(tables), colours_of(tables)),
        )


def tracks_of(tables: Tables) -> list[ColouredVariable]:
    """The clinical variables above a heatmap."""
    variables = clinical_variables(tables)
    truth = list(tables["agreement"]["truth"]) if has(tables, "agreement") else []
    names = [name for name in dict.fromkeys(truth + leading_variables(tables)) if name in variables]
    return [variables[name] for name in names[:_MOST_TRACKS]]


def mutation_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "oncoprint", "oncoprint_features"):
        own = {name: table for name, table in tables.items() if name.startswith("oncoprint")}
        yield Chart(
            "oncoprint",
            "Alterations by subtype",
            f"Each column is a patient{_sampled(tables, 'oncoprint')}. On the right is the share of all patients with "
            "the alteration and, if it marks a subtype by being commoner or rarer there, that subtype's colour and FDR."
            + (" Known drivers are in bold." if any(tables["oncoprint_features"].get("driver", ())) else "")
            + (" White means not measured." if tables["oncoprint"].isna().any(axis=None) else ""),
            partial(_oncoprint, own, colours_of(tables)),
        )


def leading_features(features: pd.DataFrame) -> pd.DataFrame:
    """As many rows as can be named on a page: each subtype's first each way in each omics, then its second, ..."""
    turn = features.groupby(["omics", "subtype", "direction"], observed=True).cumcount()
    counts = turn.value_counts().sort_index().cumsum()
    return features[turn < max((counts <= _MOST_ROWS).sum(), 1)].head(2 * _MOST_ROWS)


def _sampled(tables: Tables, name: str) -> str:
    shown, everyone = len(tables[name]), len(tables["subtypes"])
    return f" ({shown:,} of {everyone:,})" if shown < everyone else ""


def heatmap_figure(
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


def row_names(features: pd.DataFrame) -> list[str]:
    """For one panel, which may hold several omics."""
    several = features["omics"].nunique() > 1
    return [f"{row.feature} ({row.omics})" if several else row.feature for row in records(features)]


def draw_alterations(axes: Axes, tables: Tables, colours: Colours) -> dict[str, str]:
    """Draw the tables `oncoprint*` under a band of the subtypes, and return the colours used, for a key."""
    oncoprint, classes = tables["oncoprint"], tables.get("oncoprint_classes")
    # Earlier results give every alteration a subtype and an FDR.
    features = tables["oncoprint_features"].assign(fdr=lambda rows: rows["fdr"].where(rows["fdr"] < MAX_FDR))
    altered = oncoprint[list(features["column"])].T.set_axis(row_names(features))
    if classes is not None:
        classes = classes.set_index(["column", "sample"])["variant_class"].unstack()
        classes = classes.reindex(index=features["column"], columns=oncoprint["sample"])
    shades = draw_oncoprint(axes, altered, oncoprint["subtype"], features, colours, classes)
    draw_subtype_band(axes, oncoprint["subtype"], colours)
    return shades


def _oncoprint(tables: Tables, colours: Colours) -> Figure:
    names = row_names(tables["oncoprint_features"])
    page, left, height = FigurePage(), margin_for(names, 1.3, SMALL) * 1.05, 0.115 * len(names)
    shades = draw_alterations(page.axes(left, 0.27, PAGE - left - 1.75, height), tables, colours)
    keys = [("Subtype", colours), ("Feature", shades)]
    return page.finish(height + 0.39 + page.titled_keys(height + 0.34, PAGE, keys))


def volcano_charts(tables: Tables) -> Iterator[Chart]:
    if not has(tables, "volcano", "marker_omics"):
        return
    caption = (
        "Each subtype against the rest. Red features are higher in the subtype and blue ones lower; the strongest are "
        "named. Grey ones miss the FDR or the effect that a marker needs, or owe them to one other subtype. A diamond "
        "lies off the scale, and is drawn at its edge."
    )
    stems = file_stems(tables["marker_omics"]["omics"])
    for omics, meaning in zip(tables["marker_omics"]["omics"], tables["marker_omics"]["difference"], strict=True):
        points = where(tables, "volcano", omics=omics).dropna(subset=["difference", "minus_log10_p"])
        if len(points):
            too_many = points["subtype"].nunique() > _MOST_PANELS
            counts = where(tables, "marker_counts", omics=omics)
            yield Chart(
                f"volcano_{stems[omics]}",
                f"Markers in {omics}",
                f"{caption} The first {_MOST_PANELS} subtypes are drawn." if too_many else caption,
                partial(_volcanoes, points, str(meaning), counts, colours_of(tables)),
            )
            caption = "Read as the first volcano plot."


def _volcanoes(points: pd.DataFrame, meaning: str, counts: pd.DataFrame, colours: Colours) -> Figure:
    subtypes = [name for name in colours if name in set(points["subtype"])][:_MOST_PANELS]
    across = {1: 2, 2: 2, 3: 3, 5: 3, 6: 3, 9: 3}.get(len(subtypes), 4)
    page, step, row_height = FigurePage(), (PAGE - 0.12) / across, 1.97
    roomy = across < 4 and points["feature"].astype(str).str.len().median() < 10
    notes = {row.subtype: f"{row.n_up:,} up, {row.n_down:,} down" for row in records(counts)}
    for index, subtype in enumerate(subtypes):
        left, top = index % across * step + 0.42, index // across * row_height + 0.24
        axes = page.axes(left, top, step - 0.36, 1.35, gaps=(0.2, 0.25))
        draw_volcano(axes, points[points["subtype"] == subtype], 5 if roomy else 3)
        axes.set_xlabel(fit(meaning[:1].upper() + meaning[1:], step - 0.1))
        axes.yaxis.label.set_visible(index % across == 0)
        page.boxes(left, top - 0.18, 0.075, 0.075, colours[subtype])
        page.title(left + 0.11, top - 0.145, subtype, step - 0.46, notes.get(subtype, ""))
    return page.finish(top - 0.24 + row_height)


def survival_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "marker_survival_tests", "marker_survival_curves"):
        endpoint = where(tables, "survival_tests", endpoint=tables["marker_survival_tests"]["endpoint"].iloc[0])
        yield Chart(
            "marker_survival",
            f"{endpoint['title'].iloc[0] if len(endpoint) else 'Survival'} by the level of top markers",
            "Patients are split at a marker's mean and, where ties allow, in thirds. The markers were chosen for how "
            "well they tell the subtypes apart, so these curves are no independent evidence. FDR is that of the "
            "permutation log-rank test, over these panels.",
            partial(_marker_curves, tables["marker_survival_tests"].head(24), tables["marker_survival_curves"]),
        )


def _marker_curves(tests: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    page, step, row_height = FigurePage(), PAGE / 4, 1.5
    panels = curves.groupby(["endpoint", "omics", "feature", "split"], sort=False, observed=True)
    for index, test in enumerate(records(tests)):
        left, top = index % 4 * step + 0.42, index // 4 * row_height + 0.34
        axes = page.axes(left, top, step - 0.5, 0.8, gaps=(0.2, 0.25))
        panel = panels.get_group((test.endpoint, test.omics, test.feature, test.split))
        draw_kaplan_meier(axes, panel, _MARKER_GROUPS, by="group", intervals=False)
        axes.set_xlim(0, max(curves["days"].max(), 1) / YEAR * 1.02)
        axes.yaxis.label.set_visible(index % 4 == 0)
        result = "not tested" if pd.isna(test.fdr) else p_equals(test.fdr, test.p_is_bound, "FDR")
        omics = fit(test.omics, 0.55, SMALL)
        page.title(left - 0.17, top - 0.24, test.feature, step - 0.35, omics, f"{_SPLITS[test.split]}; {result}")
    bottom = -(-len(tests) // 4) * row_height + 0.06
    levels = {name.capitalize(): colour for name, colour in _MARKER_GROUPS.items()}
    return page.finish(bottom + page.key(0.42, bottom, levels, PAGE))
