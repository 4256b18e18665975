"""Gains and losses along the genome."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from omitype.figures.chart import Colours
from omitype.figures.plots.marks import (
    add_boxes,
    add_strip,
    add_text,
    hide_x_scale,
    inches_of,
    name_rows,
    shifted,
    small_type,
)
from omitype.figures.style import DOWN, FAINT, GREY, INK, MUTED, UP
from omitype.figures.text import width_of

_REACH = 0.37  # Of a row, for a change that every patient has.


def draw_copy_number(axes: Axes, profile: pd.DataFrame, colours: Colours, arms: pd.DataFrame | None = None) -> None:
    """A row for each subtype of `colours`, from the table `genome_profile`. `arms` are the rows of `arms` to mark."""
    lengths = profile.groupby("chrom")["end"].max().astype(float)
    offsets = lengths.cumsum() - lengths
    shift = offsets[profile["chrom"]].to_numpy()
    profile = profile.assign(start=profile["start"] + shift, end=profile["end"] + shift)
    add_boxes(axes, offsets.iloc[::2], -0.5, lengths.iloc[::2], len(colours), FAINT)
    outlines, baselines = [], []
    for row, subtype in enumerate(colours):
        own = profile[profile["subtype"] == subtype]
        edges = own[["start", "end"]].to_numpy().ravel()
        for column, sign in (("gained", -1), ("lost", 1)):
            heights = np.repeat(row + sign * _REACH * own[column].fillna(0).to_numpy(float), 2)
            outlines.append(np.column_stack([np.r_[0, edges, lengths.sum()], np.r_[row, heights, row]]))
        turns = np.flatnonzero(np.diff(own["gained"].notna().to_numpy(), prepend=False, append=False))
        stretches = np.r_[own["start"], lengths.sum()][turns].reshape(-1, 2)
        baselines += [[(start, row), (end, row)] for start, end in stretches]
    axes.add_collection(PolyCollection(outlines, facecolors=[UP, DOWN], linewidths=0))
    axes.add_collection(LineCollection(baselines, colors=GREY, linewidths=0.3))
    rows = np.arange(len(colours))
    axes.hlines(rows[1:] - 0.5, 0, lengths.sum(), "white", linewidths=1.5)
    if arms is not None and len(arms):
        _mark_arms(axes, profile, arms, list(colours))
    name_rows(axes, colours, away=1.6)
    add_strip(axes, "left", rows - _REACH, rows + _REACH, list(colours.values()))
    _name_chromosomes(axes, offsets, lengths)
    beside = shifted(axes, axes.get_yaxis_transform(), 0.5)
    if inches_of(axes)[1] * _REACH / len(colours) > small_type() / 60:
        for y, text in ((-_REACH, "100%"), (0, "0"), (_REACH, "100%")):
            add_text(axes, 1, y, text, transform=beside, color=MUTED)


def _mark_arms(axes: Axes, profile: pd.DataFrame, arms: pd.DataFrame, subtypes: list[str]) -> None:
    extents = profile.groupby(profile["band"].str.extract(r"(\d+[pq])")[0]).agg({"start": "min", "end": "max"})
    arms = arms[arms["subtype"].isin(subtypes)]
    rows = pd.Index(subtypes).get_indexer(pd.Index(arms["subtype"]))
    y = rows + np.where(arms["change"] == "gain", -1, 1) * (_REACH + 0.04)
    starts, ends = extents.loc[arms["arm"]].to_numpy().T
    axes.hlines(y, starts + 2e6, ends - 2e6, INK, linewidths=1.4)


def _name_chromosomes(axes: Axes, offsets: pd.Series, lengths: pd.Series) -> None:
    """As many as there is room for. They are texts, which are quicker to draw than ticks."""
    per_inch, taken, size = lengths.sum() / inches_of(axes)[0], -np.inf, 0.87 * small_type()
    below = shifted(axes, axes.get_xaxis_transform(), up=-1)
    for chrom, middle in (offsets + lengths / 2).items():
        half = (width_of(str(chrom), size) / 2 + 0.006) * per_inch
        if middle - half >= taken:
            add_text(axes, middle, 0, chrom, ha="center", size=size, transform=below)
            taken = middle + half
    add_text(axes, 0.5, 0, "Chromosome", ha="center", transform=shifted(axes, axes.transAxes, up=-2.6))
    axes.set_xlim(0, lengths.sum())
    hide_x_scale(axes)
