"""The tree of subtypes, from the left."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from omitype.figures.chart import Colours, records
from omitype.figures.plots.marks import add_text, inches_of, shifted, small_type
from omitype.figures.style import FAINT, GREY, INK, MUTED
from omitype.figures.text import fit, width_of

# The line that joins the two halves of a split.
GRADE_STYLES: dict[str, dict[str, Any]] = {
    "separated": {"color": INK, "linewidth": 2.4},
    "graded": {"color": INK, "linewidth": 0.8},
    "none": {"color": MUTED, "linewidth": 0.8, "linestyle": (0, (1, 1.5))},
}
_ROOM_FOR_LEAVES = 1.0


def draw_tree(axes: Axes, splits: pd.DataFrame, colours: Colours) -> None:
    """Each group is a line from the level at which it appears to the one at which it splits, with its name and size."""
    rows = records(splits.sort_values("k"))
    split_of, last, leaves = {row.parent: row for row in rows}, rows[-1].k, list[str]()
    step = (inches_of(axes)[0] - _ROOM_FOR_LEAVES) / last

    def branch(name: str, size: int, start: float, colour: str) -> float:
        """Draw a group and all below it, and return its height."""
        colour, split = colours.get(name, colour), split_of.get(name)
        style = {"weight": "bold"} if name in colours else {}
        if split is None:
            leaves.append(name)
            y, end = float(len(leaves)), last + 0.5
            add_text(axes, end, y, f"{name} ({size:,})", transform=shifted(axes, axes.transData, 0.5), **style)
        else:
            end = split.k - 0.5
            ends = [
                branch(*half, end, colour) for half in ((split.first, split.n_first), (split.second, split.n_second))
            ]
            y = sum(ends) / 2
            axes.plot([end, end], ends, solid_capstyle="projecting", zorder=3, **GRADE_STYLES[split.grade])
            room = (end - start) * step - 0.08
            words = f"{name} ({size:,})"
            for text, up in (
                [(words, 0.8)] if width_of(words, small_type()) < room else [(name, 0.8), (f"{size:,}", -0.9)]
            ):
                place = shifted(axes, axes.transData, 0.5, up)
                add_text(axes, start, y, fit(text, room, small_type()), transform=place, **style)
        axes.plot([start, end], [y, y], color=colour, linewidth=1.6, solid_capstyle="butt")
        return y

    branch(rows[0].parent, rows[0].n_first + rows[0].n_second, 0.5, GREY)
    returned = max(row.k for row in rows if row.returned)
    axes.axvspan(returned - 0.42, returned + 0.42, color=FAINT, linewidth=0, zorder=0)
    axes.set(xlim=(0.5, last + 0.5 + _ROOM_FOR_LEAVES / step), ylim=(len(leaves) + 0.6, 0.4), yticks=[])
    axes.set_xticks(range(1, last + 1))
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.spines["bottom"].set_bounds(1, last)
