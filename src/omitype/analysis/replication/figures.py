"""The subtypes in a second cohort, beside the cohort in which they were found."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has, records
from omitype.figures.sheet import Sheet, add_boxes, add_points
from omitype.figures.style import COLUMN, GREY, INK, MUTED, PAGE, PALE, SMALL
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
                partial(_sizes, sizes, colours),
            )


def reproducibility_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "validation_reproducibility"):
        yield Chart(
            "validation_in_group",
            "In-group proportions",
            "The share of a subtype's patients whose nearest neighbour is in the same subtype, with its 95% interval. "
            "Open circles are the discovery cohort's values, and grey bars reach what chance would give.",
            partial(_in_group, tables["validation_reproducibility"], colours_of(tables)),
        )
    if has(tables, "validation_markers", "validation_reproducibility"):
        yield Chart(
            "validation_markers",
            "Markers in the two cohorts",
            "Each dot is a marker, at its difference between the subtype and the rest, in standard deviations. On the "
            "diagonal it is as strong as in the discovery cohort; grey dots have changed direction.",
            partial(_markers, tables["validation_markers"], tables["validation_reproducibility"], colours_of(tables)),
        )


def _sizes(sizes: pd.DataFrame, colours: Colours) -> Figure:
    sheet, left, width, height = Sheet(COLUMN), 0.48, COLUMN - 0.6, 1.5
    axes = sheet.plot(left, 0.1, width, height, None, "Patients (%)")
    places, shares = np.arange(len(sizes)), sizes[["share_discovery", "share"]].fillna(0).to_numpy(float)
    ceiling = shares.max() * 1.12
    for side, opacity in enumerate((0.35, 1.0)):
        fills = to_rgba_array(list(colours.values()), opacity)
        add_boxes(axes, places - 0.38 + 0.39 * side, 0, 0.37, 100 * shares[:, side], fills)
        for place, share in zip(places, shares[:, side], strict=True) if len(sizes) <= 8 else ():
            x = left + (place + 0.305 + 0.39 * side) * width / len(sizes)
            sheet.text(x, 0.04 + height * (1 - share / ceiling), f"{100 * share:.0f}", ha="center", size=SMALL)
    axes.set(xlim=(-0.5, len(sizes) - 0.5), ylim=(0, 100 * ceiling))
    return sheet.finish(0.16 + height + sheet.column_labels(left, 0.1 + height, width / len(sizes), list(colours)))


def _in_group(table: pd.DataFrame, colours: Colours) -> Figure:
    sheet, left, width, height = Sheet(COLUMN), 0.48, COLUMN - 0.6, 1.5
    axes = sheet.plot(left, 0.1, width, height, None, "In-group proportion")
    places, fills = np.arange(len(table)), [colours[name] for name in table["subtype"]]
    add_boxes(axes, places - 0.3, 0, 0.6, table["igp_chance"].fillna(0), PALE)
    axes.vlines(places + 0.1, table["igp_low"], table["igp_high"], colors=fills, linewidths=1.0)
    axes.scatter(places + 0.1, table["igp"], s=18, c=fills, linewidths=0, zorder=3)
    add_points(axes, places - 0.1, table["igp_discovery"], MUTED, 3.8, markerfacecolor="white", markeredgewidth=0.7)
    axes.set(xlim=(-0.5, len(table) - 0.5), ylim=(0, 1.04))
    labels = list(table["subtype"])
    return sheet.finish(0.16 + height + sheet.column_labels(left, 0.1 + height, width / len(table), labels))


def _markers(markers: pd.DataFrame, summaries: pd.DataFrame, colours: Colours) -> Figure:
    summaries = summaries[summaries["subtype"].isin(markers["subtype"])]
    across = 5 if len(summaries) in (5, 9, 10) else 3 if len(summaries) in (3, 6) else 4
    sheet, step = Sheet(), (PAGE - 0.16) / across
    side = min(step - 0.3, 1.5)
    reach = markers[["difference", "difference_discovery"]].abs().to_numpy().max() * 1.08
    for index, summary in enumerate(records(summaries)):
        left, top = index % across * step + 0.42, index // across * (side + 0.76) + 0.38
        axes = sheet.plot(left, top, side, side, "Discovery cohort", "This cohort" * (index % across == 0), 0.25)
        axes.plot([-reach, reach], [-reach, reach], color=INK, linewidth=0.4, linestyle=(0, (4, 3)))
        axes.plot([-reach, reach, np.nan, 0, 0], [0, 0, np.nan, -reach, reach], color=PALE, linewidth=0.5, zorder=0)
        for concordant, dots in markers[markers["subtype"] == summary.subtype].groupby("concordant"):
            colour = colours[str(summary.subtype)] if concordant else GREY
            add_points(axes, dots["difference_discovery"], dots["difference"], colour, 2.6, alpha=0.8)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
        sheet.title(left, top - 0.26, summary.subtype, side)
        note = f"{percent(summary.marker_concordance)} agree; r = {decimal(summary.marker_correlation)}"
        sheet.text(left, top - 0.12, note, size=SMALL, color=MUTED)
    return sheet.finish(-(-len(summaries) // across) * (side + 0.76))
