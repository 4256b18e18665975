"""Each subtype's leading modules, on a ring: no layout is left to chance, and no name lies on another."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.analysis.networks.summary import partners_of
from omitype.figures.chart import Chart, Colours, Tables, colours_of, has, records
from omitype.figures.page import FigurePage
from omitype.figures.plots.rings import draw_ring
from omitype.figures.style import COLUMN, PAGE

_MOST_PANELS, _MOST_MODULES, _MOST_GENES = 9, 4, 20
_SIDE, _TITLE = 2.2, 0.2


def charts(tables: Tables) -> Iterator[Chart]:
    if not has(tables, "network"):
        return
    colours, in_modules = colours_of(tables), tables["network"].dropna(subset="module")
    panels = {name: _leading(rows) for name in colours if len(rows := in_modules[in_modules["subtype"] == name])}
    if panels:
        caption = (
            f"Up to {_MOST_MODULES} modules of each subtype's higher markers in {in_modules['omics'].iloc[0]}, or of "
            "its lower ones if those have no hub. A module is a hub (in bold) with its surest partners. Lines are "
            "STRING's links, in colour within a module. A dot's area is the gene's number of partners among all those "
            "markers, relative to the others in its ring; it is filled if the gene is a hub."
        )
        if len(panels) > _MOST_PANELS:
            caption += f" The first {_MOST_PANELS} of {len(panels)} subtypes with hubs are drawn."
        shown = dict(list(panels.items())[:_MOST_PANELS])
        yield Chart("network", "The hubs among each subtype's markers", caption, partial(_rings, shown, colours))


def _leading(markers: pd.DataFrame) -> pd.DataFrame:
    """Each module's best gene, then each one's second, and so on while there is room; a module at a time."""
    markers = markers[markers["direction"] == ("up" if (markers["direction"] == "up").any() else "down")]
    leaders = pd.Index(markers["gene"][markers["gene"] == markers["module"]][:_MOST_MODULES])
    markers = markers.assign(place=leaders.get_indexer(pd.Index(markers["module"]))).query("place >= 0")
    markers = markers.assign(turn=markers.groupby("place").cumcount())
    return markers.sort_values(["turn", "place"]).head(_MOST_GENES).sort_values(["place", "turn"])


def _rings(panels: dict[str, pd.DataFrame], colours: Colours) -> Figure:
    across = min(len(panels), 2 if len(panels) == 4 else 3)
    page = FigurePage(COLUMN if across == 1 else PAGE)
    width = page.width / across
    for index, (subtype, markers) in enumerate(panels.items()):
        row, column = divmod(index, across)
        x, y = column * width + (width - _SIDE) / 2, row * (_SIDE + _TITLE)
        note = "higher markers" if markers["direction"].iloc[0] == "up" else "lower markers"
        page.title(x, y + 0.08, subtype, _SIDE, note)
        genes = markers["gene"].to_numpy()
        links = np.array([np.isin(genes, partners_of(marker)) for marker in records(markers)])
        draw_ring(page.axes(x, y + _TITLE, _SIDE, _SIDE), markers, links, colours[subtype])
    return page.finish((row + 1) * (_SIDE + _TITLE))
