"""A small network, with its genes on a circle."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from omitype.figures.plots.marks import add_text, inches_of, small_type
from omitype.figures.style import GREY
from omitype.figures.text import fit

_NAME_ROOM = 6.6  # In ems.
_GAP_BETWEEN_MODULES = 0.8


def draw_ring(axes: Axes, nodes: pd.DataFrame, links: np.ndarray, colour: str) -> None:
    """`nodes` has `gene`, `module`, `hub` and `n_partners`, a module at a time; `links` is nodes x nodes."""
    module = pd.factorize(nodes["module"])[0]
    steps = np.arange(len(nodes)) + _GAP_BETWEEN_MODULES * module
    angles = np.pi / 2 - 2 * np.pi * (steps + 0.9) / (steps[-1] + 1 + _GAP_BETWEEN_MODULES * (module[-1] > 0))
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    size, half = small_type(), inches_of(axes).min() / 2
    radius = half - _NAME_ROOM * size / 72

    first, second = np.nonzero(np.triu(links))
    # Quadratic curves, pulled towards the centre so that neighbours' links stay clear of the dots.
    along = np.linspace(0, 1, 12)[:, None]
    start, end = places[first, None], places[second, None]
    curves = (1 - along) ** 2 * start + along * (1 - along) * 0.4 * (start + end) + along**2 * end
    inks = [to_rgba(colour, 0.65) if same else to_rgba(GREY, 0.45) for same in module[first] == module[second]]
    axes.add_collection(LineCollection(list(curves), colors=inks, linewidths=0.5, zorder=1), autolim=False)
    areas = size**2 * 1.4 * nodes["n_partners"].to_numpy(float) / nodes["n_partners"].max()
    fills = np.where(nodes["hub"].to_numpy(bool), colour, "white")
    axes.scatter(places[:, 0], places[:, 1], s=areas, c=list(fills), edgecolors=colour, linewidths=0.6, zorder=2)

    outside = places * (1 + 0.85 * size / 72 / radius)
    for gene, lead, (x, y), angle in zip(nodes["gene"], nodes["module"], outside, np.degrees(angles), strict=True):
        name = fit(gene, (_NAME_ROOM - 0.9) * size / 72, size * 0.92, bold=gene == lead)
        turned = {"rotation": angle + 180 * (x < 0), "rotation_mode": "anchor", "ha": "right" if x < 0 else "left"}
        add_text(axes, x, y, name, size=size * 0.92, weight="bold" if gene == lead else "normal", **turned)
    across, down = inches_of(axes) / 2 / radius
    axes.set(xlim=(-across, across), ylim=(-down, down))
    axes.set_axis_off()
