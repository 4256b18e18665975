"""The strongest links, patient by patient."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.page import FigurePage
from omitype.figures.plots.marks import MOST_DOTS, add_points
from omitype.figures.style import COLUMN, PAGE

CAUSES = {"copy_number": "copy number", "methylation": "methylation", "mirna": "miRNA"}


def link_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "link_values"):
        values = tables["link_values"]
        scored = " A target score is the mean z-score of a miRNA's targets, less that of other miRNAs' targets."
        yield Chart(
            "links",
            "Leading links between omics",
            "Each dot is a patient. Under each name is the subtype that it marks."
            + (scored if (values["layer"] == "mirna").any() else ""),
            partial(_links, values, colours_of(tables)),
        )


def _links(values: pd.DataFrame, colours: Colours) -> Figure:
    panels = values.groupby(["omics", "rank"], sort=False)
    page = FigurePage(PAGE if panels.ngroups > 1 else COLUMN)
    step = min(page.width / panels.ngroups, 2.4)
    for index, (_, points) in enumerate(panels):
        left, link = index * step + 0.47, points.iloc[0]
        axes = page.axes(left, 0.36, step - 0.58, 1.15, gaps=(0.2, 0.31))
        for subtype, own in points.groupby("subtype", sort=False):
            style = {"alpha": 0.75, "rasterized": len(values) > MOST_DOTS}
            size = 2.6 if len(points) < 300 else 1.8
            add_points(
                axes, own["cause_value"].to_numpy(), own["expression"].to_numpy(), colours[str(subtype)], size, **style
            )
        is_mirna = link["layer"] == "mirna"
        cause = CAUSES[link["layer"]]
        axes.set(
            xlabel="miRNA" if is_mirna else cause.capitalize(), ylabel="Target score" if is_mirna else "Expression"
        )
        page.title(left, 0.1, link["cause" if is_mirna else "gene"], step - 0.58, subtitle=link["marks"])
    return page.finish(1.99 + page.key(0.47, 1.99, colours, page.width - 0.5))
