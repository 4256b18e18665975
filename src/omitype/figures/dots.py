"""What each dot of a figure stands for, so that the page can name the one under the pointer."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Dot = tuple[float, float, str]
_NAMED = "omitype_named_dots"
# More than this lie on top of each other, and would only make the page heavy.
_MOST_IN_A_PANEL = 5000


def name_dots(axes: Axes, x: Any, y: Any, names: Iterable[object]) -> None:
    """Record the names of the dots at these data coordinates. Nothing is drawn."""
    if len(x) <= _MOST_IN_A_PANEL:
        vars(axes).setdefault(_NAMED, []).append((np.column_stack([x, y]).astype(float), list(map(str, names))))


def named_dots(figure: Figure) -> list[Dot]:
    """Each named dot, as shares of the finished figure's width and height from its top left corner."""
    dots: list[Dot] = []
    for axes in figure.axes:
        for places, names in vars(axes).get(_NAMED, ()):
            x, y = (axes.transData - figure.transFigure).transform(places).T
            rows = zip(x.round(4).tolist(), (1 - y).round(4).tolist(), names, strict=True)
            dots += [dot for dot in rows if 0 <= dot[0] <= 1 and 0 <= dot[1] <= 1]
    return dots
