"""Volcano plots: each subtype against the rest, in each omics."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, file_stems, has, records, where
from omitype.figures.point_names import name_points
from omitype.figures.sheet import MOST_DOTS, Sheet, add_points
from omitype.figures.style import DOWN, PAGE, UP
from omitype.figures.text import MINUS, fit

_CALLS = {"none": "#c9ced3", "down": "#6f9fcd", "up": "#d9776f"}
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
            cut = f" The first {_MOST_PANELS} subtypes are drawn." * (points["subtype"].nunique() > _MOST_PANELS)
            yield Chart(
                f"volcano_{stems[omics]}",
                f"Markers in {omics}",
                caption + cut,
                partial(
                    _volcanoes, points, str(meaning), where(tables, "marker_counts", omics=omics), colours_of(tables)
                ),
            )
            caption = "Read as the first volcano plot."


def _volcanoes(points: pd.DataFrame, meaning: str, counts: pd.DataFrame, colours: Colours) -> Figure:
    subtypes = [name for name in colours if name in set(points["subtype"])][:_MOST_PANELS]
    across = {1: 2, 2: 2, 3: 3, 5: 3, 6: 3, 9: 3}.get(len(subtypes), 4)
    sheet, step, height = Sheet(), (PAGE - 0.12) / across, 1.35
    width = step - 0.36
    roomy = across < 4 and points["feature"].astype(str).str.len().median() < 10
    notes = {row.subtype: f"{row.n_up:,} up, {row.n_down:,} down" for row in records(counts)}
    for index, subtype in enumerate(subtypes):
        left, top = index % across * step + 0.42, index // across * (height + 0.62) + 0.24
        panel = points[points["subtype"] == subtype]
        size = panel["difference"].abs()
        reach = max(min(size.max(), 2 * size[(panel["call"] != "none") | (size <= size.quantile(0.9))].max()), 1e-6)
        panel = panel.assign(difference=panel["difference"].clip(-reach, reach))
        reach *= 1.12
        ceiling = max(panel["minus_log10_p"].max(), 2) * 1.14
        ylabel = f"{MINUS}log₁₀ p" if index % across == 0 else ""
        axes = sheet.plot(left, top, width, height, fit(meaning[:1].upper() + meaning[1:], step - 0.1), ylabel, 0.25)
        axes.set(xlim=(-reach, reach), ylim=(0, ceiling))
        for call, colour in _CALLS.items():
            called = panel[panel["call"] == call]
            add_points(
                axes, called["difference"], called["minus_log10_p"], colour, 1.9, rasterized=len(panel) > MOST_DOTS
            )
        places = np.column_stack(
            [
                left + width * (panel["difference"] / reach + 1) / 2,
                top + height * (1 - panel["minus_log10_p"] / ceiling),
            ]
        )
        named = _named(panel, 5 if roomy else 3)
        for call, colour in (("up", UP), ("down", DOWN)):
            side = panel[named & (panel["call"] == call)]
            add_points(axes, side["difference"], side["minus_log10_p"], colour, 2.6, zorder=3)
        frame = (left + 0.02, top - 0.05, left + width + 0.04, top + height)
        name_points(sheet, places[named], list(panel["feature"][named]), places, frame)
        sheet.boxes(left, top - 0.18, 0.075, 0.075, colours[subtype])
        sheet.title(left + 0.11, top - 0.145, subtype, width - 0.1, notes.get(subtype, ""))
    return sheet.finish(-(-len(subtypes) // across) * (height + 0.62))


def _named(panel: pd.DataFrame, most: int) -> np.ndarray:
    """Which points to name: of the labelled ones, the highest on each side."""
    heights = panel["minus_log10_p"].where(panel["labelled"].astype(bool))
    return (heights.groupby(panel["call"], observed=True).rank(method="first", ascending=False) <= most).to_numpy()
