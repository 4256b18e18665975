"""The evidence for the number of subtypes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.page import FigurePage
from omitype.figures.plots.alluvial import draw_alluvial, follow_order
from omitype.figures.plots.marks import add_boxes
from omitype.figures.style import ACCENT, FAINT, GREY, MUTED, PAGE, PALE

_BETTER = {"ambiguous_pairs": "lower is better"}


def evidence_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "k_evidence") and len(tables["k_evidence"]) > 1:
        yield Chart(
            "k_evidence",
            "Evidence for the number of subtypes",
            "Each measure in this cohort (dark), against simulated cohorts that have no subtypes (grey: mean "
            "and two standard deviations). The score sums up how far the cohort stands from them; of scores "
            "within chance of the highest, the smallest k ranks first. The number that was used is shaded.",
            partial(_evidence, tables["k_evidence"].sort_values("k")),
        )


def split_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "subtypes", "k_splits"):
        sizes = tables["subtypes"]["subtype"].value_counts()
        yield Chart(
            "k_splits",
            "How the groups split as their number grows",
            "Each column divides the same patients into k groups. Sound groups pass whole from one column to "
            "the next, or split in two; ribbons that cross and fray mark arbitrary cuts. At other numbers than the "
            "reported one, the groups come from k-means in the same space.",
            partial(_splits, tables["k_splits"], sizes, colours_of(tables)),
        )


def _evidence(evidence: pd.DataFrame) -> Figure:
    measures = [name for name in evidence.columns if f"{name}_null" in evidence.columns]
    k = evidence["k"].to_numpy()
    chosen = k[evidence["chosen"].to_numpy(bool)]
    page, step = FigurePage(), PAGE / (len(measures) + 1)
    for index, measure in enumerate([*measures, "score"]):
        left = index * step + 0.38
        axes = page.axes(left, 0.26, step - 0.48, 1.2)
        title = measure.replace("_", " ").capitalize()
        page.title(left - 0.3, 0.1, title, step - 0.1, _BETTER.get(measure, "higher is better"))
        for value in chosen:
            axes.axvspan(value - 0.42, value + 0.42, color=FAINT, linewidth=0, zorder=0)
        if measure == "score":
            fills = [ACCENT if value in chosen else GREY for value in k]
            add_boxes(axes, k - 0.28, 0, 0.56, evidence["score"].fillna(0), fills)
            axes.axhline(0, color=MUTED, linewidth=0.5)
            axes.autoscale_view()
        else:
            null, spread = evidence[f"{measure}_null"], 2 * evidence[f"{measure}_null_sd"]
            axes.fill_between(k, null - spread, null + spread, color=PALE, linewidth=0)
            axes.plot(k, null, color=GREY, linewidth=0.8)
            axes.plot(k, evidence[measure], color=ACCENT, marker="o", markersize=3)
        axes.set_xticks(k[:: int(np.ceil(len(k) / 9))])
        axes.set(xlim=(k[0] - 0.6, k[-1] + 0.6), xlabel="Number of subtypes, k")
    return page.finish(1.85)


def _splits(splits: pd.DataFrame, sizes: pd.Series, colours: Colours) -> Figure:
    flows: list[pd.DataFrame] = []
    for _, rows in splits.astype({"parent": str, "child": str}).groupby("k"):
        flow = rows.pivot_table("n_patients", "parent", "child", aggfunc="sum", fill_value=0)
        flows.append(follow_order(flow.reindex(flows[-1].columns, fill_value=0) if flows else flow))
    layers = [flows[0].sum(axis=1), *(flow.sum() for flow in flows)]
    ks = [splits["k"].min() - 1, *sorted(splits["k"].unique())]
    # Only the column whose groups are the reported subtypes may wear their colours.
    ours = [layer.to_dict() == sizes.to_dict() for layer in layers]
    fills = [
        colours if is_ours else dict.fromkeys(layer.index, GREY) for layer, is_ours in zip(layers, ours, strict=True)
    ]
    page = FigurePage()
    draw_alluvial(
        page.axes(0.25, 0.2, PAGE - 0.5, 1.75), flows, fills, ours.index(True) if any(ours) else 0, named=False
    )
    for x, k in zip(np.linspace(0.3, PAGE - 0.3, len(ks)), ks, strict=True):
        page.text(x, 0.1, f"k = {k}", ha="center", weight="bold" if k == len(sizes) else "normal")
    return page.finish(2.05 + page.key(0.25, 2.05, colours, PAGE - 0.5))
