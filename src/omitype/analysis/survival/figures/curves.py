"""Kaplan-Meier curves: of the subtypes, and of the patients split by a marker."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omitype.analysis.survival.figures import forest
from omitype.figures.chart import Chart, Colours, Tables, colours_of, file_stems, has, where
from omitype.figures.sheet import LINE, Sheet
from omitype.figures.style import COLUMN, MUTED, PAGE, SMALL
from omitype.figures.text import decimal, fit, p_equals, widest

YEAR = 365.25
_MARKER_GROUPS = {"low": "#4f7599", "middle": "#b4b9bf", "high": "#9c4f5a"}
_SPLITS = {"mean": "at the mean", "thirds": "in thirds"}


def charts(tables: Tables) -> Iterator[Chart]:
    """For each endpoint, its curves and its hazard ratios."""
    if has(tables, "survival_tests"):
        for endpoint in tables["survival_tests"]["endpoint"]:
            yield from endpoint_charts(tables, endpoint)


def endpoint_charts(tables: Tables, endpoint: str) -> Iterator[Chart]:
    """This cohort's figures and, in a validation, those of the discovery cohort after them."""
    yield from _cohort_charts(tables, endpoint, colours_of(tables))
    discovery = {name.removeprefix("discovery_"): tables[name] for name in tables if name.startswith("discovery_")}
    if len(where(discovery, "survival_tests", endpoint=endpoint)):
        for chart in _cohort_charts(discovery, endpoint, colours_of(tables)):
            title = f"{chart.title}, in the discovery cohort"
            yield Chart(
                f"discovery_{chart.name}", title, "Read as the figure above.", partial(_of_discovery, chart.make)
            )


def _of_discovery(make: Callable[[], Figure]) -> Figure:
    figure = make()
    figure.text(0.012, 1 - 0.125 / figure.get_figheight(), "Discovery cohort", weight="bold")
    return figure


def _cohort_charts(tables: Tables, endpoint: str, colours: Colours) -> Iterator[Chart]:
    stem = file_stems(tables["survival_tests"]["endpoint"])[endpoint]
    test = where(tables, "survival_tests", endpoint=endpoint).iloc[0]
    curves, at_risk, groups, cox = (
        where(tables, name, endpoint=endpoint)
        for name in ("survival_curves", "survival_at_risk", "survival_groups", "cox")
    )
    if len(curves):
        yield Chart(
            f"survival_{stem}",
            f"{test['title']} by subtype",
            "Kaplan-Meier curves with 95% intervals. Ticks mark censored patients, and dotted lines the medians. "
            "The log-rank p is by permutation.",
            partial(_subtype_curves, test, curves, at_risk, groups, colours),
        )
    if len(cox) and cox.loc[~cox["is_reference"].astype(bool), "hazard_ratio"].notna().any():
        yield Chart(
            f"cox_{stem}",
            f"{test['title']}: hazard ratios",
            "Cox models with 95% intervals and Wald p-values. Right of the line is a higher risk than the "
            "reference's. An arrow marks an interval that runs off the scale.",
            partial(forest.draw, cox, colours),
        )


def marker_charts(tables: Tables) -> Iterator[Chart]:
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


def draw_curve(axes: Axes, curve: pd.DataFrame, colour: str, last_day: float, band: float) -> None:
    """One group's steps, censor marks and, at opacity `band`, interval; no finer than print can show."""
    slot = (curve["days"] * 600 / max(last_day, 1)).astype(int)
    first, last = np.arange(len(curve)) == 0, np.arange(len(curve)) == len(curve) - 1
    events = curve["n_events"].to_numpy() > 0
    steps = curve[first | last | (events & ~slot.where(events).duplicated(keep="last"))]
    if steps["survival"].iloc[0] < 1:  # An event on day 0 is a step down too.
        steps = pd.concat([steps.head(1).assign(survival=1.0, low=1.0, high=1.0), steps])
    years = steps["days"] / YEAR
    if band:
        low, high = (steps[bound].fillna(steps["survival"]) for bound in ("low", "high"))
        axes.fill_between(years, low, high, step="post", color=colour, alpha=band, linewidth=0)
    axes.plot(years, steps["survival"], drawstyle="steps-post", color=colour, linewidth=1.1 if band else 0.9)
    censored = curve["n_censored"] > 0
    marks = curve[censored & ~(slot // (3 if band else 12)).where(censored).duplicated()]
    style: dict[str, Any] = {"marker": "|", "markersize": 3 if band else 2.2, "markeredgewidth": 0.45}
    axes.plot(marks["days"] / YEAR, marks["survival"], linestyle="none", color=colour, **style)


def _subtype_curves(
    test: pd.Series, curves: pd.DataFrame, at_risk: pd.DataFrame, groups: pd.DataFrame, colours: Colours
) -> Figure:
    shown = [name for name in colours if name in set(curves["subtype"])]
    results = ["Not tested" if pd.isna(test["p"]) else "Log-rank " + p_equals(test["p"], test["p_is_bound"])]
    if test["p_is_bound"]:
        results.append("Chi-square " + p_equals(test["p_chi2"]))
    sheet, top, height = Sheet(COLUMN), 0.08 + 0.12 * len(results), 1.75
    left = max(widest(shown, 0.8, SMALL) + 0.36, 0.5)
    width = COLUMN - left - 0.58
    axes = sheet.plot(left, top, width, height, "Years", fit(test["title"], height))
    last_day = max(curves["days"].max(), 1)
    for subtype in shown:
        draw_curve(axes, curves[curves["subtype"] == subtype], colours[subtype], last_day, 0.4 / (len(shown) + 1))
    medians = groups.set_index("subtype")["median_days"].reindex(shown) / YEAR
    if len(reached := medians.dropna()):
        dotted: dict[str, Any] = {"linewidths": 0.5, "linestyles": [(0, (1.5, 2))]}
        axes.hlines(0.5, 0, reached.max(), colors=MUTED, **dotted)
        axes.vlines(reached, 0, 0.5, colors=[colours[name] for name in reached.index], **dotted)
    times = np.sort(at_risk["years"].unique())
    end = max(last_day / YEAR, times[-1]) * 1.02
    axes.set_xticks(times, [f"{time:g}" for time in times])
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0", "25", "50", "75", "100%"])
    axes.set(xlim=(0, end), ylim=(0, 1.02))
    for line, result in enumerate(results):
        sheet.text(left + width, 0.1 + 0.12 * line, result, ha="right")

    y = top + height + 0.42
    sheet.text(0.04, y, "Number at risk", size=SMALL, weight="bold")
    sheet.text(COLUMN - 0.04, y - 0.1, "Median", size=SMALL, weight="bold", ha="right")
    sheet.text(COLUMN - 0.04, y, "(years)", size=SMALL, weight="bold", ha="right")
    rows = y + LINE * 0.9 * np.arange(1, len(shown) + 1)
    sheet.boxes(0.04, rows - 0.037, 0.075, 0.075, [colours[name] for name in shown])
    for y, subtype in zip(rows, shown, strict=True):
        sheet.text(0.155, y, fit(subtype, 0.8, SMALL), size=SMALL)
        counts = at_risk[at_risk["subtype"] == subtype]
        for time, count in zip(counts["years"], counts["n_at_risk"], strict=True):
            sheet.text(left + width * time / end, y, str(count), size=SMALL, ha="center")
        median = "not reached" if pd.isna(medians[subtype]) else decimal(medians[subtype], 1)
        sheet.text(COLUMN - 0.04, y, median, size=SMALL, ha="right")
    return sheet.finish(rows[-1] + 0.1)


def _marker_curves(tests: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    sheet, step, row_height = Sheet(), PAGE / 4, 1.5
    panels = curves.groupby(["endpoint", "omics", "feature", "split"], sort=False, observed=True)
    last_day = max(curves["days"].max(), 1)
    for index, test in enumerate(tests.to_dict("records")):
        left, top = index % 4 * step + 0.42, index // 4 * row_height + 0.34
        axes = sheet.plot(left, top, step - 0.5, 0.8, "Years", "Survival (%)" if index % 4 == 0 else "", 0.25)
        panel = panels.get_group((test["endpoint"], test["omics"], test["feature"], test["split"]))
        for group, curve in panel.groupby("group", observed=True):
            draw_curve(axes, curve, _MARKER_GROUPS[str(group)], last_day, band=0)
        axes.set_yticks([0, 0.5, 1], ["0", "50", "100"])
        axes.set(xlim=(0, last_day / YEAR * 1.02), ylim=(0, 1.03))
        sheet.title(left - 0.17, top - 0.24, test["feature"], step - 0.35, fit(test["omics"], 0.55, SMALL))
        result = "not tested" if pd.isna(test["fdr"]) else p_equals(test["fdr"], test["p_is_bound"], "FDR")
        sheet.text(left - 0.17, top - 0.11, f"{_SPLITS[test['split']].capitalize()}; {result}", size=SMALL, color=MUTED)
    bottom = -(-len(tests) // 4) * row_height + 0.06
    levels = {name.capitalize(): colour for name, colour in _MARKER_GROUPS.items()}
    return sheet.finish(bottom + sheet.key(0.42, bottom, levels, PAGE))
