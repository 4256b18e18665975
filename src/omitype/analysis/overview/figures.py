"""Who was studied: which patients have which omics, and where they lie in two dimensions."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.sheet import Sheet
from omitype.figures.style import FAINT, MUTED, PAGE, SMALL
from omitype.figures.text import widest
from omitype.figures.tracks import draw_subtype_band, runs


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
    labels = presence.drop_duplicates("sample")["subtype"].to_numpy()
    omics = presence.groupby("omics", sort=False, observed=True)["present"]
    sheet, top, step = Sheet(), 0.3, 0.17
    left = widest(omics.groups, 1.2) + 0.14
    width = PAGE - left - 0.5
    borders = draw_subtype_band(sheet, left, top - 0.11, width, labels, colours)
    sheet.text(PAGE - 0.04, top - 0.08, "Patients", ha="right", size=SMALL, color=MUTED)
    for row, (name, flags) in enumerate(omics):
        present, y = flags.to_numpy(bool), top + row * step
        starts, lengths = runs(present)
        fills = np.where(present[starts], "#3d4f66", FAINT)
        sheet.boxes(left + starts * width / len(present), y, lengths * width / len(present), step - 0.035, fills)
        sheet.row_labels(left - 0.07, y - 0.017, step, [name], 1.2)
        sheet.text(PAGE - 0.04, y + step / 2 - 0.017, f"{present.sum():,}", ha="right")
    bottom = top + step * omics.ngroups
    sheet.lines([[(x, top - 0.12), (x, bottom)] for x in borders], "white", 1.2)
    return sheet.finish(bottom + 0.09 + sheet.key(left, bottom + 0.09, colours, width))
