"""Names beside the points of a scatter plot, clear of each other and of the points.

matplotlib has no such placement, and names at a fixed offset overprint each other in most volcano plots.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import Affine2D

from omitype.figures.plots.marks import add_text, inches_of, small_type
from omitype.figures.style import MUTED, SMALL
from omitype.figures.text import fit, width_of

_SIZE, _HEIGHT, _GAP = 5.5, 0.088, 0.035
# The places that are tried: to either side of the point, further out, and up or down by half lines.
_SIDE, _SHIFT, _RISE = (
    grid.ravel() for grid in np.meshgrid([1, -1], [_GAP, 0.09, 0.16, 0.25, 0.36], np.arange(-24, 9) * _HEIGHT / 2)
)


def name_points(axes: Axes, places: np.ndarray, names: Sequence[str], points: np.ndarray) -> None:
    """Name `places` from the top down, once the axes have their limits; a name that has no room is left out.

    `places` and `points` (all that are drawn) are rows of x and y.
    """
    # The work is in inches from the top left corner, as if the type were of our own size.
    zoom = small_type() / SMALL
    width, height = inches_of(axes) / zoom
    inches = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + axes.transAxes
    places, points = (inches.inverted().transform(axes.transData.transform(rows)) for rows in (places, points))
    frame = (0.03, -0.05, width - 0.02, height - 0.02)
    taken = np.hstack([places - 0.02, places + 0.02])
    others = np.hstack([points - 0.012, points + 0.012])
    leaders, written = [], np.empty((0, 4))
    for index in np.argsort(places[:, 1], kind="stable"):
        text = fit(names[index], 0.7 * width, _SIZE)
        length = width_of(text, _SIZE) * 1.04
        near, y = places[index, 0] + _SIDE * _SHIFT, places[index, 1] + _RISE
        start = np.where(_SIDE > 0, near, near - length)
        boxes = np.column_stack([start, y - _HEIGHT * 0.49, start + length, y + _HEIGHT * 0.49])
        inside = (boxes[:, :2] >= frame[:2]).all(axis=1) & (boxes[:, 2:] <= frame[2:]).all(axis=1)
        distance = np.hypot(_SHIFT - _GAP, _RISE)
        ends = np.column_stack([near - _SIDE * 0.008, y])
        along = np.linspace(np.broadcast_to(places[index], ends.shape), ends, 16, axis=1)
        steps = np.tile(along, 2)
        crosses = _overlaps(steps.reshape(-1, 4), written).reshape(len(ends), -1).any(axis=1)
        is_free = inside & ~crosses & (_overlaps(boxes, taken) == 0)
        is_free[is_free] = _overlaps(boxes[is_free], others) == 0
        cost = np.where(is_free, distance, np.inf)
        best = int(cost.argmin())
        if np.isinf(cost[best]):
            continue
        taken = np.vstack([taken, boxes[best] + [-0.04, 0, 0.04, 0]])
        written = np.vstack([written, boxes[best]])
        align = "left" if _SIDE[best] > 0 else "right"
        add_text(axes, near[best], y[best], text, size=_SIZE * zoom, ha=align, transform=inches, zorder=5)
        if distance[best] > 0.02:
            taken = np.vstack([taken, steps[best]])
            leaders.append(along[best, [0, -1]])
    axes.add_collection(LineCollection(leaders, colors=MUTED, linewidths=0.3, transform=inches, zorder=4), False)


def _overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How many of `others` each box touches."""
    return ((boxes[:, None, :2] < others[:, 2:]) & (others[:, :2] < boxes[:, None, 2:])).all(axis=2).sum(axis=1)
