"""How clearly the patients fall into the subtypes, and what the fit drew on."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.page import FigurePage, margin_for, one_plot
from omitype.figures.plots.bars import draw_bars, draw_fractions, draw_shares
from omitype.figures.plots.distributions import by_subtype, draw_boxes, draw_silhouettes
from omitype.figures.plots.heatmaps import draw_consensus
from omitype.figures.style import ACCENT, COLUMN, GREY, PAGE, SEQUENTIAL, category_colours
from omitype.figures.text import percent


def charts(tables: Tables) -> Iterator[Chart]:
    if not has(tables, "subtypes"):
        return
    subtypes, colours = tables["subtypes"], colours_of(tables)
    if has(tables, "consensus_matrix"):
        matrix = tables["consensus_matrix"]
        labels = subtypes.set_index("sample")["subtype"].reindex(matrix.iloc[:, 0])
        shown = f" for a sample of {len(matrix):,} patients" if len(matrix) < len(subtypes) else ""
        yield Chart(
            "consensus_matrix",
            "Consensus between patients",
            f"How often each pair was put together over repeated fits{shown}. Dark squares on a pale ground "
            "are distinct subtypes.",
            partial(_consensus, matrix.iloc[:, 1:].to_numpy(float), labels, colours),
        )
    if has(tables, "silhouettes"):
        yield Chart(
            "silhouettes",
            "Silhouette widths",
            "Near 1, a patient lies deep within a subtype; near 0, between two; below 0, closer to another. "
            "The dashed line is the mean.",
            partial(_silhouettes, by_subtype(tables["silhouettes"], "silhouette"), colours),
        )
    if "confidence" in subtypes and subtypes["confidence"].notna().any():
        yield Chart(
            "confidence",
            "Confidence of each assignment",
            "Each dot is a patient, at the probability of the subtype that they were given. Boxes show the "
            "median and quartiles.",
            partial(
                one_plot, draw_boxes, by_subtype(subtypes, "confidence"), colours, ylabel="Confidence", ylim=(0, 1.03)
            ),
            ["subtypes"],
        )
    if len(tables.get("omics_contribution", ())) > 1:
        yield Chart(
            "omics_contribution",
            "What each omics contributes",
            "Its share of the variance that the subtypes explain, and how much of its signal the other omics can "
            "predict (shared) or cannot (specific).",
            partial(_contribution, tables["omics_contribution"]),
        )
    if has(tables, "attention"):
        weights = tables["attention"].set_index("sample").fillna(0)
        means = weights.groupby(subtypes.set_index("sample")["subtype"]).mean().reindex(list(colours))
        yield Chart(
            "attention",
            "Attention to each omics",
            "DILCR's mean weight for each omics among the patients of a subtype; a missing omics has none.",
            partial(
                one_plot,
                draw_shares,
                means.fillna(0),
                category_colours(means.columns),
                keyed=True,
                ylabel="Mean weight",
            ),
        )
    if has(tables, "training"):
        yield Chart(
            "training",
            "Training curves",
            "Each term of the loss, by stage of training. Reconstruction should fall; other terms may give way to it.",
            partial(_training, tables["training"]),
        )


def _consensus(matrix: np.ndarray, subtypes: pd.Series, colours: Colours) -> Figure:
    page = FigurePage(COLUMN)
    draw_consensus(page.axes(0.22, 0.3, 2.2, 2.2), matrix, subtypes, colours)
    page.colour_bar(2.54, 0.26, SEQUENTIAL, ["0", "0.5", "1"], "Consensus")
    return page.finish(max(2.6, 0.8 + page.key(2.54, 0.8, colours, 0.9)))


def _silhouettes(widths: dict[str, np.ndarray], colours: Colours) -> Figure:
    page, left, height = FigurePage(COLUMN), margin_for(widths, 0.9), 1.6 + 0.1 * len(widths)
    draw_silhouettes(page.axes(left, 0.2, COLUMN - left - 0.5, height), widths, colours)
    return page.finish(height + 0.6)


def _contribution(table: pd.DataFrame) -> Figure:
    table = table.sort_values("contribution", ascending=False, kind="stable").set_index("omics")
    shares, parts = table["contribution"].fillna(0), table.reindex(columns=["shared", "specific"]).fillna(0).clip(0, 1)
    page, left = FigurePage(COLUMN), margin_for(table.index, 0.9)
    fills = {"Shared": "#4f7599", "Specific": "#d9b36c"} if parts.to_numpy().any() else {}
    width, height = (COLUMN - left - 0.1) / (2 if fills else 1), min(max(1.2, 0.16 * len(table)), 0.28 * len(table))
    draw_bars(page.axes(left, 0.28, width - 0.42, height), shares, [percent(share) for share in shares])
    page.title(left, 0.14, "Contribution", width)
    if fills:
        axes = page.axes(left + width, 0.28, width, height)
        draw_fractions(axes, parts.rename(columns=str.capitalize), fills)
        axes.yaxis.set_visible(False)
        page.title(left + width, 0.14, "Signal", width, "0 to 100%")
    return page.finish(height + 0.4 + page.key(left + width, height + 0.38, fills, width + 0.1))


def _training(training: pd.DataFrame) -> Figure:
    panels = list(training.groupby(["method", "stage", "term"], sort=False))[:20]
    across = 4 if len(panels) in (4, 7, 8) or len(panels) < 4 else 5
    page, step = FigurePage(), PAGE / across
    for index, ((method, stage, term), rows) in enumerate(panels):
        left, top = index % across * step + 0.42, index // across * 1.4 + 0.34
        axes, curve = page.axes(left, top, step - 0.54, 0.68), rows.groupby("step")["loss"].mean()
        axes.plot(curve.index, curve, color=ACCENT if len(curve) > 1 else GREY, marker="" if len(curve) > 1 else "o")
        axes.set_xlabel("Step")
        title = "KL divergence" if term == "kl" else str(term).replace("_", " ").capitalize()
        page.title(left - 0.3, top - 0.24, title, step - 0.25, subtitle=f"{str(method).upper()}, {stage}")
    return page.finish(-(-len(panels) // across) * 1.4)
