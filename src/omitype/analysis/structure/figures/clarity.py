"""How clearly the patients fall into the subtypes, and what the fit drew on."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.distributions import by_subtype, draw_boxes, draw_shares
from omitype.figures.sheet import Sheet
from omitype.figures.style import (
    ACCENT,
    COLUMN,
    FAINT,
    GREY,
    INK,
    MUTED,
    PAGE,
    SEQUENTIAL,
    SMALL,
    category_colours,
)
from omitype.figures.text import decimal, fit, percent, widest
from omitype.figures.tracks import draw_subtype_band, runs


def charts(tables: Tables) -> Iterator[Chart]:
    if not has(tables, "subtypes"):
        return
    subtypes, colours = tables["subtypes"], colours_of(tables)
    if has(tables, "consensus_matrix"):
        matrix = tables["consensus_matrix"]
        labels = subtypes.set_index("sample")["subtype"].reindex(matrix.iloc[:, 0]).to_numpy()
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
            partial(_confidence, by_subtype(subtypes, "confidence"), colours),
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
            partial(_attention, means.fillna(0)),
        )
    if has(tables, "training"):
        yield Chart(
            "training",
            "Training curves",
            "Each term of the loss, by stage of training. Reconstruction should fall; other terms may give way to it.",
            partial(_training, tables["training"]),
        )


def _consensus(matrix: np.ndarray, labels: np.ndarray, colours: Colours) -> Figure:
    sheet, left, top, side = Sheet(COLUMN), 0.22, 0.3, 2.2
    sheet.canvas(left, top, side, side).imshow(matrix, cmap=SEQUENTIAL, vmin=0, vmax=1)
    draw_subtype_band(sheet, left, top - 0.1, side, labels, colours)
    step = side / len(labels)
    starts, lengths = runs(labels)
    sheet.boxes(left - 0.1, top + starts * step, 0.07, lengths * step, [colours[name] for name in labels[starts]])
    sheet.colour_bar(left + side + 0.12, top - 0.04, SEQUENTIAL, ["0", "0.5", "1"], "Consensus")
    key = sheet.key(left + side + 0.12, top + 0.5, colours, 0.9)
    return sheet.finish(max(2.6, top + 0.5 + key))


def _silhouettes(widths: dict[str, np.ndarray], colours: Colours) -> Figure:
    everyone, subtypes = np.concatenate(list(widths.values())), [name for name in colours if name in widths]
    bands = np.array([len(widths[name]) for name in subtypes]) * 1.75 / len(everyone)
    slots = np.maximum(bands + 0.05, 0.11)  # A small subtype still needs a line for its name.
    sheet, left, height = Sheet(COLUMN), widest(subtypes, 0.9) + 0.16, slots.sum() + 0.03
    axes = sheet.plot(left, 0.2, COLUMN - left - 0.5, height, "Silhouette width", None)
    for subtype, band, middle in zip(subtypes, bands, slots.cumsum() - slots / 2, strict=True):
        values = np.sort(widths[subtype])[::-1]
        rank = np.unique(np.linspace(0, len(values) - 1, 150).astype(int))
        edges = middle + band * (np.r_[rank, len(values)] / len(values) - 0.5)
        axes.fill_betweenx(edges, 0, values[np.r_[rank, -1]], step="post", color=colours[subtype], linewidth=0)
        sheet.text(left - 0.06, 0.2 + middle, fit(subtype, 0.9), ha="right")
        sheet.text(COLUMN - 0.1, 0.2 + middle, decimal(values.mean()), ha="right", size=SMALL)
    axes.axvline(everyone.mean(), color=INK, linewidth=0.5, linestyle=(0, (4, 3)))
    axes.set(ylim=(height, 0), xlim=(min(everyone.min() - 0.02, 0), max(everyone.max() * 1.05, 0.1)))
    sheet.text(COLUMN - 0.1, 0.1, "Mean", ha="right", size=SMALL, color=MUTED)
    return sheet.finish(height + 0.6)


def _confidence(values: dict[str, np.ndarray], colours: Colours) -> Figure:
    sheet = Sheet(COLUMN)
    axes = sheet.plot(0.48, 0.1, COLUMN - 0.6, 1.5, None, "Confidence")
    draw_boxes(axes, values, colours)
    axes.set_ylim(0, 1.03)
    return sheet.finish(1.66 + sheet.column_labels(0.48, 1.6, (COLUMN - 0.6) / len(colours), list(colours)))


def _contribution(table: pd.DataFrame) -> Figure:
    table = table.sort_values("contribution", ascending=False, kind="stable")
    sheet, step = Sheet(COLUMN), min(max(1.2 / len(table), 0.16), 0.28)
    left = widest(table["omics"], 0.9) + 0.16
    parts = table.reindex(columns=["shared", "specific"]).fillna(0).clip(0, 1).to_numpy(float)
    width = (COLUMN - left - 0.1) / (2 if parts.any() else 1)
    tops = 0.28 + (np.arange(len(table)) + 0.18) * step
    sheet.row_labels(left - 0.06, 0.28, step, table["omics"], 0.9)
    sheet.title(left, 0.14, "Contribution", width)
    shares = table["contribution"].fillna(0).to_numpy(float)
    lengths = shares / max(shares.max(), 1e-9) * (width - 0.42)
    sheet.boxes(left, tops, lengths, step * 0.64, ACCENT)
    for top, length, share in zip(tops, lengths, shares, strict=True):
        sheet.text(left + length + 0.04, top + step * 0.32, percent(share), size=SMALL)
    bottom = 0.28 + step * len(table)
    if parts.any():
        fills = {"Shared": "#4f7599", "Specific": "#d9b36c"}
        shared, specific = (parts * width).T
        sheet.title(left + width, 0.14, "Signal", width, "0 to 100%")
        sheet.boxes(left + width, tops, width, step * 0.64, FAINT)
        sheet.boxes(left + width, tops, shared, step * 0.64, fills["Shared"])
        sheet.boxes(left + width + shared, tops, specific, step * 0.64, fills["Specific"])
        bottom += sheet.key(left + width, bottom + 0.1, fills, width + 0.1)
    return sheet.finish(bottom + 0.12)


def _attention(means: pd.DataFrame) -> Figure:
    sheet, fills = Sheet(COLUMN), category_colours(means.columns)
    draw_shares(sheet.plot(0.48, 0.1, COLUMN - 0.6, 1.4, None, "Mean weight (%)"), means, fills)
    bottom = 1.58 + sheet.column_labels(0.48, 1.5, (COLUMN - 0.6) / len(means), list(means.index))
    return sheet.finish(bottom + sheet.key(0.48, bottom, fills, COLUMN - 0.6))


def _training(training: pd.DataFrame) -> Figure:
    panels = list(training.groupby(["method", "stage", "term"], sort=False))[:20]
    across = 4 if len(panels) in (4, 7, 8) or len(panels) < 4 else 5
    sheet, step = Sheet(), PAGE / across
    for index, ((method, stage, term), rows) in enumerate(panels):
        left, top = index % across * step + 0.42, index // across * 1.4 + 0.34
        axes = sheet.plot(left, top, step - 0.54, 0.68, "Step")
        sheet.title(
            left - 0.3,
            top - 0.24,
            "KL divergence" if term == "kl" else str(term).replace("_", " ").capitalize(),
            step - 0.15,
        )
        sheet.text(
            left - 0.3, top - 0.12, fit(f"{str(method).upper()}, {stage}", step - 0.15, SMALL), size=SMALL, color=MUTED
        )
        curve = rows.groupby("step")["loss"].mean()
        axes.plot(curve.index, curve, color=GREY if len(curve) < 2 else ACCENT, marker="o" * (len(curve) < 2))
    return sheet.finish(-(-len(panels) // across) * 1.4)
