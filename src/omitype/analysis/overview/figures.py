"""Who was studied: which patients have which omics."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.page import FigurePage, margin_for
from omitype.figures.plots.heatmaps import draw_presence, draw_subtype_band
from omitype.figures.style import PAGE


def charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "omics_presence"):
        yield Chart(
            "omics_presence",
            "Which patients have which omics",
            "Each column is a patient; dark means measured. A subtype that coincides with a gap may reflect "
            "what was measured rather than the tumour.",
            partial(_presence, tables["omics_presence"], colours_of(tables)),
        )


def _presence(presence: pd.DataFrame, colours: Colours) -> Figure:
    subtypes = presence.drop_duplicates("sample").set_index("sample")["subtype"]
    present = presence.pivot(index="omics", columns="sample", values="present")
    present = present.reindex(presence["omics"].unique(), columns=subtypes.index).astype(bool)
    page, left, height = FigurePage(), margin_for(present.index, 1.2), 0.17 * len(present)
    axes = page.axes(left, 0.28, PAGE - left - 0.5, height)
    draw_presence(axes, present, subtypes)
    draw_subtype_band(axes, subtypes, colours)
    return page.finish(height + 0.4 + page.key(left, height + 0.4, colours, PAGE - left - 0.5))
