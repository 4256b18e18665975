"""Who carries which alteration."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from omitype.figures.chart import Colours
from omitype.figures.plots.heatmaps import add_cells
from omitype.figures.plots.marks import add_column, add_strip, name_rows, small_type
from omitype.figures.text import p_value, percent

_NOT_ALTERED, _ALTERED = "Not altered", "Altered"
_SHADES = {
    _NOT_ALTERED: "#e4e7ea",
    "Missense": "#4f9a6a",
    "Truncating": "#5b2a6e",
    "Splice": "#e0a030",
    "In-frame": "#7fb8dc",
    "Several": "#c23b3b",
    "Other": "#8b7d6b",
    _ALTERED: "#27303b",
}


def draw_oncoprint(
    axes: Axes,
    altered: pd.DataFrame,
    subtypes: pd.Series,
    features: pd.DataFrame,
    colours: Colours,
    classes: pd.DataFrame | None = None,
) -> dict[str, str]:
    """Draw a row for each feature and a column for each patient, and return the colours used, for a key.

    Parameters
    ----------
    altered
        Named features x patients in the order of `subtypes`: 1, 0, or NaN (white) where it was not measured.
    features
        A row for each feature, as in `oncoprint_features`: its `share` and, where there are such columns, whether
        it is a `driver` (named in bold) and the subtypes that it marks.
    classes
        Laid out as `altered`: the class of each variant, as in `oncoprint_classes`, or missing.
    """
    names = pd.Index(list(_SHADES))
    cells = altered.astype(float).to_numpy() * names.get_loc(_ALTERED)
    if classes is not None:
        known = names.get_indexer(pd.Index(classes.to_numpy(object).ravel())).reshape(cells.shape)
        cells = np.where((known > 0) & (cells > 0), known, cells)
    scale = ListedColormap(list(_SHADES.values())).with_extremes(bad="white")
    add_cells(axes, cells, subtypes, 1.2, cmap=scale, vmin=-0.5, vmax=len(names) - 0.5)
    name_rows(axes, altered.index, small_type())
    for label, is_driver in zip(axes.get_yticklabels(), features.get("driver", ()), strict=False):
        label.set_fontweight("bold" if is_driver else "normal")
    _add_statistics(axes, features, colours)
    return {name: shade for place, (name, shade) in enumerate(_SHADES.items()) if (cells == place).any()}


def _add_statistics(axes: Axes, features: pd.DataFrame, colours: Colours) -> None:
    add_column(axes, 4.4, _ALTERED, range(len(features)), map(percent, features["share"]), ha="right")
    for away, title, columns in (
        (5.6, "Commoner in", ["subtype", "fdr"]),
        (13.6, "Rarer in", ["lacking", "fdr_lacking"]),
    ):
        subtype, fdr = features.reindex(columns=columns).to_numpy().T
        rows = np.flatnonzero(pd.notna(fdr))
        if not len(rows):
            continue
        add_strip(axes, "right", rows - 0.3, rows + 0.3, [colours[name] for name in subtype[rows]], away + 0.4)
        add_column(axes, away, title, rows, map(p_value, fdr[rows]), indent=1.3)
