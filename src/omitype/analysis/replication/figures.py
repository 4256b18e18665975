"""The subtypes in a second cohort, beside the cohort in which they were found."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has, records
from omitype.figures.page import FigurePage, one_plot
from omitype.figures.plots.bars import draw_paired_shares
from omitype.figures.plots.scatter import draw_concordance, draw_in_group
from omitype.figures.style import PAGE
from omitype.figures.text import decimal, percent


def size_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "validation_sizes"):
        colours = colours_of(tables)
        sizes = tables["validation_sizes"].set_index("subtype").reindex(list(colours))
        if sizes["n_patients"].any():
            yield Chart(
                "validation_sizes",
                "Subtype sizes in the two cohorts",
                "Shares of the classified patients, in the discovery cohort (pale) and in this one (solid).",
                partial(one_plot, draw_paired_shares, sizes[["share_discovery", "share"]], colours),
            )


def reproducibility_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "validation_reproducibility"):
        yield Chart(
            "validation_in_group",
            "In-group proportions",
            "The share of a subtype's patients whose nearest neighbour is in the same subtype, with its 95% interval. "
            "Open circles are the discovery cohort's values, and grey bars reach what chance would give.",
            partial(one_plot, draw_in_group, tables["validation_reproducibility"], colours_of(tables)),
        )
    if has(tables, "validation_markers", "validation_reproducibility"):
        yield Chart(
            "validation_markers",
            "Markers in the two cohorts",
            "Each dot is a marker, at its difference between the subtype and the rest, in standard deviations. On the "
            "diagonal it is as strong as in the discovery cohort; grey dots have changed direction.",
            partial(_markers, tables["validation_markers"], tables["validation_reproducibility"], colours_of(tables)),
        )


def _markers(markers: pd.DataFrame, summaries: pd.DataFrame, colours: Colours) -> Figure:
    summaries = summaries[summaries["subtype"].isin(markers["subtype"])]
    across = 5 if len(summaries) in (5, 9, 10) else 3 if len(summaries) in (3, 6) else 4
    page, step = FigurePage(), (PAGE - 0.16) / across
    side = min(step - 0.3, 1.5)
    reach = markers[["difference", "difference_discovery"]].abs().to_numpy().max() * 1.08
    for index, summary in enumerate(records(summaries)):
        left, top = index % across * step + 0.42, index // across * (side + 0.76) + 0.38
        axes = page.axes(left, top, side, side, gaps=(0.2, 0.25))
        draw_concordance(axes, markers[markers["subtype"] == summary.subtype], colours[summary.subtype], reach)
        axes.yaxis.label.set_visible(index % across == 0)
        note = f"{percent(summary.marker_concordance)} agree; r = {decimal(summary.marker_correlation)}"
        page.title(left, top - 0.26, summary.subtype, side, subtitle=note)
    return page.finish(-(-len(summaries) // across) * (side + 0.76))
