"""Volcano plots: each subtype against the rest, in each omics."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, file_stems, has, records, where
from omitype.figures.page import FigurePage
from omitype.figures.plots.scatter import draw_volcano
from omitype.figures.style import PAGE
from omitype.figures.text import fit

_MOST_PANELS = 20


def charts(tables: Tables) -> Iterator[Chart]:
    if not has(tables, "volcano", "marker_omics"):
        return
    caption = (
        "Each subtype against the rest. Red features are higher in the subtype and blue ones lower; the strongest are "
        "named. Grey ones miss the FDR or the effect that a marker needs, or owe them to one other subtype; those far "
        "off the scale are at its edge."
    )
    stems = file_stems(tables["marker_omics"]["omics"])
    for omics, meaning in zip(tables["marker_omics"]["omics"], tables["marker_omics"]["difference"], strict=True):
        points = where(tables, "volcano", omics=omics).dropna(subset=["difference", "minus_log10_p"])
        if len(points):
            too_many = points["subtype"].nunique() > _MOST_PANELS
            yield Chart(
                f"volcano_{stems[omics]}",
                f"Markers in {omics}",
                f"{caption} The first {_MOST_PANELS} subtypes are drawn." if too_many else caption,
                partial(
                    _volcanoes, points, str(meaning), where(tables, "marker_counts", omics=omics), colours_of(tables)
                ),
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
