"""Kaplan-Meier curves, their medians and the numbers at risk. Time is drawn in years."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omitype.figures.chart import Colours
from omitype.figures.plots.marks import add_column, add_strip, add_text, hide_x_scale, name_rows, shifted, small_type
from omitype.figures.style import MUTED
from omitype.figures.text import decimal

YEAR = 365.25


def draw_kaplan_meier(
    axes: Axes, curves: pd.DataFrame, colours: Colours, by: str = "subtype", intervals: bool = True
) -> None:
    """Each group's steps and censor marks, from rows of `survival_curves`; no finer than print can show."""
    shown, last_day = [name for name in colours if name in set(curves[by])], max(curves["days"].max(), 1)
    for name in shown:
        curve = curves[curves[by] == name]
        slot = (curve["days"] * 600 / last_day).astype(int)
        ends, events = np.isin(np.arange(len(curve)), [0, len(curve) - 1]), curve["n_events"].to_numpy() > 0
        steps = curve[ends | (events & ~slot.where(events).duplicated(keep="last"))]
        if steps["survival"].iloc[0] < 1:  # An event on day 0 is a step down too.
            steps = pd.concat([steps.head(1).assign(survival=1.0, low=1.0, high=1.0), steps])
        years, colour = steps["days"] / YEAR, colours[name]
        if intervals:
            low, high = (steps[bound].fillna(steps["survival"]) for bound in ("low", "high"))
            axes.fill_between(years, low, high, step="post", color=colour, alpha=0.4 / (len(shown) + 1), linewidth=0)
        axes.plot(years, steps["survival"], drawstyle="steps-post", color=colour, linewidth=1.1 if intervals else 0.9)
        censored = curve["n_censored"] > 0
        marks = curve[censored & ~(slot // (3 if intervals else 12)).where(censored).duplicated()]
        style: dict[str, Any] = {"marker": "|", "markersize": 3 if intervals else 2.2, "markeredgewidth": 0.45}
        axes.plot(marks["days"] / YEAR, marks["survival"], linestyle="none", color=colour, **style)
    axes.set_yticks([0, 0.5, 1], ["0", "50", "100"])
    axes.set(xlim=(0, last_day / YEAR * 1.02), ylim=(0, 1.03), xlabel="Years", ylabel="Survival (%)")


def draw_medians(axes: Axes, median_days: pd.Series, colours: Colours) -> None:
    """Dotted lines to the median of each subtype that reaches one."""
    if len(reached := median_days.dropna() / YEAR):
        dotted: dict[str, Any] = {"linewidths": 0.5, "linestyles": [(0, (1.5, 2))]}
        axes.hlines(0.5, 0, reached.max(), colors=MUTED, **dotted)
        axes.vlines(reached, 0, 0.5, colors=[colours[name] for name in reached.index], **dotted)


def draw_at_risk(axes: Axes, at_risk: pd.DataFrame, median_days: pd.Series, colours: Colours) -> None:
    """A row of `survival_at_risk` for each subtype of `median_days`. Share the curves' x axis to line them up."""
    rows = np.arange(len(median_days))
    name_rows(axes, median_days.index, small_type(), away=3.1)
    add_strip(axes, "left", rows - 0.3, rows + 0.3, [colours[name] for name in median_days.index], 2.2)
    for row, subtype in enumerate(median_days.index):
        for years, count in at_risk.loc[at_risk["subtype"] == subtype, ["years", "n_at_risk"]].itertuples(index=False):
            add_text(axes, years, row, count, ha="center")
    add_text(axes, 0, 1, "Number at risk", weight="bold", transform=shifted(axes, axes.transAxes, -4.3, 1))
    medians = ["NR" if pd.isna(days) else decimal(days / YEAR, 1) for days in median_days]
    add_column(axes, 6.5, "Median (years)", rows, medians, ha="right")
    axes.set_xlim(0, max(axes.get_xlim()[1], at_risk["years"].max() * 1.02))
    hide_x_scale(axes)
