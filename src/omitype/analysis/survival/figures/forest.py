"""Cox hazard ratios as a forest plot."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Colours, records
from omitype.figures.sheet import Sheet, add_points
from omitype.figures.style import COLUMN, GREY, INK, MUTED, PALE, SMALL
from omitype.figures.text import DASH, fit, number, p_value, widest

# The scale ends here, so that one wild interval does not squeeze the rest into a line.
_WIDEST_RATIO = 30.0


def interval(value: float, low: float, high: float) -> str:
    """A hazard ratio and its interval."""
    shown = [f"{each:.2f}" if 0.01 <= each < 10 else number(each, 2) for each in (value, low, high)]
    return f"{shown[0]} ({shown[1]}{DASH}{shown[2]})"


def term_name(term: Any) -> str:
    """A row of the `cox` table, as a reader would call it."""
    if term.variable == "subtype":
        return str(term.level)
    return f"{term.variable.capitalize()} {'' if pd.isna(term.level) else term.level}".strip()


def draw(cox: pd.DataFrame, colours: Colours) -> Figure:
    lines: list[Any] = []
    for _, terms in cox.groupby("model", sort=False, observed=True):
        others = " and ".join(sorted(set(terms["variable"]) - {"subtype"}))
        title = f"Adjusted for {others}" if others else "Subtype alone"
        lines += [title, *records(terms)]
    names = [term_name(line) for line in lines if not isinstance(line, str)]

    sheet, top = Sheet(COLUMN), 0.2
    step = float(np.clip(2.4 / len(lines), 0.125, 0.2))
    left = widest(names, 0.95, SMALL) + 0.22
    width, height = COLUMN - 1.45 - left, step * len(lines)
    axes = sheet.plot(left, top, width, height, "Hazard ratio", None)
    low = max(min(cox["low"].min(), 0.5) / 1.15, 1 / _WIDEST_RATIO)
    high = min(max(cox["high"].max(), 2) * 1.15, _WIDEST_RATIO)
    scales = ((0.2, 0.5, 1, 2, 5, 10, 20), (0.05, 0.2, 1, 5, 20), (0.1, 1, 10))
    # The finest scale whose labels are 0.15 inches apart.
    scale = next((s for s in scales if np.diff(np.log(s)).min() / np.log(high / low) * width > 0.15), scales[-1])
    ticks = [tick for tick in scale if low <= tick <= high]
    axes.set_xticks(np.log(ticks), [f"{tick:g}" for tick in ticks])
    axes.set(xlim=np.log([low, high]), ylim=(len(lines) - 0.5, -0.5))
    sheet.text(COLUMN - 1.36, 0.1, "Ratio (95% CI)", size=SMALL, weight="bold")
    sheet.text(COLUMN - 0.04, 0.1, "p", size=SMALL, weight="bold", ha="right")

    for row, line in enumerate(lines):
        y = top + (row + 0.5) * step
        if isinstance(line, str):
            sheet.text(0.04, y, line, size=SMALL, weight="bold")
            sheet.lines([[(0.04, y - step / 2), (COLUMN - 0.04, y - step / 2)]], PALE if row else INK)
            continue
        sheet.text(0.12, y, fit(term_name(line), 0.95, SMALL), size=SMALL)
        axes.plot([0, 0], [row - 0.5, row + 0.5], color=GREY, linewidth=0.5, solid_capstyle="butt", zorder=0)
        colour = colours[line.level] if line.variable == "subtype" else MUTED
        if line.is_reference or pd.isna(line.hazard_ratio):
            words = "reference" if line.is_reference else "no events" if line.n_events == 0 else "not estimable"
            sheet.text(COLUMN - 1.36, y, words, size=SMALL, color=MUTED)
            if line.is_reference:
                add_points(axes, [0], [row], colour, 3.2, marker="s", markerfacecolor="white", markeredgewidth=0.8)
            continue
        axes.plot(np.log(np.clip([line.low, line.high], low, high)), [row, row], color=colour, solid_capstyle="butt")
        add_points(axes, np.log([line.hazard_ratio]), [row], colour, 3.8, marker="s")
        for beyond, end, arrow in ((line.low < low, low, "<"), (line.high > high, high, ">")):
            if beyond:
                add_points(axes, np.log([end]), [row], colour, 3.5, marker=arrow, clip_on=False)
        sheet.text(COLUMN - 1.36, y, interval(line.hazard_ratio, line.low, line.high), size=SMALL)
        sheet.text(COLUMN - 0.04, y, p_value(line.p_wald), size=SMALL, ha="right")
    return sheet.finish(top + height + 0.36)
