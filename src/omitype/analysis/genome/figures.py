"""Burden by subtype, and gains and losses along the genome."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from omitype.analysis.contrasts import MAX_FDR
from omitype.analysis.genome.burden import MEASURES
from omitype.figures.chart import Chart, Colours, Tables, colours_of, has, records, where
from omitype.figures.page import FigurePage, margin_for, room_below
from omitype.figures.plots.distributions import by_subtype, draw_boxes
from omitype.figures.plots.genome import draw_copy_number
from omitype.figures.style import COLUMN, DOWN, INK, PAGE, UP
from omitype.figures.text import p_equals


def burden_charts(tables: Tables) -> Iterator[Chart]:
    if not has(tables, "burden", "burden_tests"):
        return
    burden, titles = tables["burden"], {}
    for row in records(tables["genome_coverage"]):
        if row.n_patients:
            titles[row.measure] = row.unit.capitalize() if row.measure == "mutations" else "Genome altered"
    tests = {row.measure: row for row in records(tables["burden_tests"]) if pd.notna(row.fdr)}
    notes = {name: p_equals(test.fdr, test.p_is_bound, "FDR") for name, test in tests.items()}
    yield Chart(
        "burden",
        "Burden by subtype",
        "Each dot is a patient; boxes show the median and quartiles."
        + (" Counts are on a logarithmic scale." if "mutations" in titles else ""),
        partial(_burden, burden.filter(["subtype", *MEASURES]), titles, notes, colours_of(tables)),
    )


def profile_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "genome_profile"):
        arms = where(tables, "arms", significant=True)
        marks = f" A black bar marks an arm whose gain or loss is commoner than in the rest (FDR below {MAX_FDR})."
        yield Chart(
            "copy_number",
            "Gains and losses along the genome",
            "The share of each subtype's patients with a gain (up) or a loss (down) in each cytoband, from 0 to 100%. "
            "Bands that were not measured have no baseline." + (marks if len(arms) else ""),
            partial(_profiles, tables["genome_profile"], arms, colours_of(tables)),
        )


def _burden(burden: pd.DataFrame, titles: Mapping[str, str], notes: Mapping[str, str], colours: Colours) -> Figure:
    page = FigurePage(PAGE if len(titles) > 1 or len(colours) > 12 else COLUMN)
    step = page.width / len(titles)
    for index, (measure, title) in enumerate(titles.items()):
        axes = page.axes(index * step + 0.48, 0.34, step - 0.6, 1.35)
        values = by_subtype(burden, measure)
        if measure == "mutations":
            draw_boxes(axes, {name: np.log10(1 + counts) for name, counts in values.items()}, colours)
            most = burden[measure].max()
            steps = (1, 3) if most < 1000 else (1,)
            ticks = [0, *(times * 10**power for power in range(8) for times in steps if times * 10**power <= most)]
            ticks = [tick for tick in ticks if np.log10(1 + tick) >= axes.get_ylim()[0] - 0.3]
            axes.set_yticks(np.log10(1 + np.array(ticks)), [f"{tick:,}" for tick in ticks])
        else:
            draw_boxes(axes, values, colours)
            axes.set_ylim(-0.02, min(max(burden[measure].max() * 1.05, 0.1), 1.02))
            axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        page.title(index * step + 0.48, 0.1, title, step - 0.6, subtitle=notes.get(measure, ""))
    return page.finish(1.77 + room_below(axes))


def _profiles(profile: pd.DataFrame, arms: pd.DataFrame, colours: Colours) -> Figure:
    shown = {name: colour for name, colour in colours.items() if name in set(profile["subtype"])}
    page, left = FigurePage(), margin_for(shown, 1.2) + 0.1
    height = len(shown) * float(np.clip(7 / len(shown), 0.16, 0.62))
    draw_copy_number(page.axes(left, 0.06, PAGE - left - 0.42, height), profile, shown, arms)
    key = {"Gain": UP, "Loss": DOWN} | ({"Commoner than in the rest": INK} if len(arms) else {})
    return page.finish(height + 0.46 + page.key(left, height + 0.48, key, PAGE - left))
