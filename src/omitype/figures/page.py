"""Where a figure's plots, titles and keys go, in inches from its top left corner.

matplotlib's constrained layout takes twice as long, and lets a long name squeeze the plot away.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import Colormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator
from matplotlib.transforms import Affine2D

from omitype.figures.export import HouseFigure
from omitype.figures.plots.marks import rectangles
from omitype.figures.style import COLUMN, FONT_FAMILIES, INK, MUTED, PAGE, SIZE, SMALL
from omitype.figures.text import fit, widest, width_of

LINE = 0.135  # The height of a line of text.
_SLACK = 1.06  # Hinted for pixels, a long name comes out a little wider.


class FigurePage:
    """A figure whose height is settled last, by `finish`."""

    def __init__(self, width: float = PAGE) -> None:
        self.width = width
        self.figure = HouseFigure((width, 1))
        self._to_fraction = Affine2D()
        self._inches = self._to_fraction + self.figure.transFigure

    def axes(self, x: float, y: float, width: float, height: float, gaps: Sequence[float] = (0.2, 0.3)) -> Axes:
        """Axes for a plot. `gaps` are the distances of their labels, below and on the left."""
        axes = self.figure.add_axes((x / self.width, 1 - y - height, width / self.width, height))
        axes.tick_params(length=2.2, width=0.5, pad=1.8, labelsize=SMALL, colors=INK, labelfontfamily=FONT_FAMILIES)
        axes.xaxis.set_label_coords(0.5, -gaps[0] / height)
        axes.yaxis.set_label_coords(-gaps[1] / width, 0.5)
        for axis, length in ((axes.xaxis, width), (axes.yaxis, height * 1.3)):
            axis.set_major_locator(MaxNLocator(min(max(round(length / 0.45), 3), 7), steps=[1, 2, 5, 10]))
        return axes

    def finish(self, height: float) -> Figure:
        """Set the height, and cut the plots' labels where they would run off either side."""
        self.figure.set_size_inches(self.width, height)
        self._to_fraction.scale(1 / self.width, -1 / height).translate(0, 1)
        for axes in self.figure.axes:
            x, y, across, down = axes.get_position().bounds
            axes.set_position((x, 1 - (1 - y) / height, across, down / height))
            for text in axes.texts:
                text.set_text(self._within_page(text))
            if isinstance(axes.yaxis.get_major_locator(), FixedLocator):  # Names of rows, and not a scale.
                axes.yaxis.set_major_formatter(FixedFormatter(list(map(self._within_page, axes.get_yticklabels()))))
        return self.figure

    def _within_page(self, text: Text) -> str:
        x = text.get_transform().transform(text.get_position())[0] / self.figure.dpi
        room = {"left": self.width - x, "right": x}.get(text.get_horizontalalignment(), np.inf)
        words, size = text.get_text(), float(text.get_fontsize())
        return words if width_of(words, size) * _SLACK <= room else fit(words, (room - 0.03) / _SLACK, size)

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        """Write a line, centred on `y`. Pass users' labels through `fit` first."""
        style.setdefault("va", "center_baseline")
        self.figure.text(x, y, text, transform=self._inches, **style)

    def title(self, x: float, y: float, title: object, width: float, note: str = "", subtitle: str = "") -> None:
        """A panel's title in bold, with a quieter note after it or subtitle under it."""
        shown = fit(title, width - (width_of(note, SMALL) + 0.08 if note else 0), bold=True)
        self.text(x, y + 0.035, shown, weight="bold", va="baseline")
        if note:
            after = x + width_of(shown, bold=True) + 0.08
            self.text(after, y + 0.035, note, size=SMALL, color=MUTED, va="baseline")
        if subtitle:
            self.text(x, y + 0.13, fit(subtitle, width + 0.1, SMALL), size=SMALL, color=MUTED)

    def boxes(self, x: Any, y: Any, width: Any, height: Any, colours: Any) -> None:
        """Filled rectangles, behind the plots."""
        shapes = PolyCollection(rectangles(x, y, width, height), facecolors=colours, linewidths=0, zorder=-1)
        shapes.set_transform(self._inches)
        self.figure.add_artist(shapes)

    def dot(self, x: Any, y: Any, area: float, colour: str) -> None:
        """A disc, or several, as large as a scatter plot's marker of that `area`."""
        discs = Line2D(np.atleast_1d(x), np.atleast_1d(y), ls="none", marker="o", ms=area**0.5, mew=0, color=colour)
        discs.set_transform(self._inches)
        self.figure.add_artist(discs)

    def key(self, x: float, y: float, colours: Mapping[str, Any], width: float) -> float:
        """A legend whose first line is centred on `y`, wrapping at `width`. Returns its height."""
        if not colours:
            return 0.0
        swatch, gap = 0.075, 0.1
        left, top, places = x, y, []
        for label in colours:
            text = fit(label, min(width - swatch - 0.04, 1.9), SMALL)
            length = swatch + 0.04 + width_of(text, SMALL) * _SLACK
            if left > x and left + length > x + width:
                left, top = x, top + LINE * 0.9
            places.append((left, top - swatch / 2))
            self.text(left + swatch + 0.04, top, text, size=SMALL)
            left += length + gap
        lefts, tops = np.array(places).T
        self.boxes(lefts, tops, swatch, swatch, list(colours.values()))
        return top - y + LINE

    def titled_keys(self, top: float, width: float, keys: Iterable[tuple[str, Mapping[str, Any]]]) -> float:
        """Legends in two columns, each after its title. Returns their height."""
        bottoms = [top, top]
        for title, colours in keys:
            column = int(bottoms[1] < bottoms[0])
            x, y = 0.74 + column * width / 2, bottoms[column] + LINE / 2
            self.text(x, y, fit(title, 0.7, SMALL, bold=True), size=SMALL, weight="bold", ha="right")
            bottoms[column] += self.key(x + 0.07, y, colours, width / 2 - 0.8)
        return max(bottoms) - top

    def colour_bar(self, x: float, y: float, scale: Colormap, ticks: Sequence[str], label: str) -> None:
        """A bar 0.9 inches wide and, with its label above and evenly spaced ticks below, 0.36 tall."""
        self.text(x, y + 0.05, label, size=SMALL)
        steps = np.linspace(0, 1, 30)
        # Each step runs under the next, so that no seam shows between them.
        self.boxes(x + steps * 0.87, y + 0.13, np.minimum(0.06, 0.9 - steps * 0.87), 0.07, scale(steps))
        for index, (place, tick) in enumerate(zip(np.linspace(0, 0.9, len(ticks)), ticks, strict=True)):
            align = "left" if index == 0 else "right" if index == len(ticks) - 1 else "center"
            self.text(x + place, y + 0.28, tick, size=SMALL, ha=align)


def one_plot(
    draw: Callable[..., object], table: Any, colours: Mapping[str, str], keyed: bool = False, **settings: Any
) -> Figure:
    """A plot with named columns, alone on a narrow page. `settings` are the axes' own, such as `ylabel`."""
    page = FigurePage(COLUMN)
    axes = page.axes(0.48, 0.1, COLUMN - 0.6, 1.5)
    draw(axes, table, colours)
    axes.set(**settings)
    bottom = 1.68 + room_below(axes)
    return page.finish(bottom + (page.key(0.48, bottom, colours, COLUMN - 0.6) if keyed else 0))


def margin_for(names: Iterable[object], limit: float, size: float = SIZE) -> float:
    """The room beside axes for their rows' names, of which `limit` inches are shown."""
    return widest(names, limit, size) * _SLACK + 0.12


def room_below(axes: Axes) -> float:
    """The room that the names of the axes' columns take."""
    labels = axes.get_xticklabels()
    return margin_for(map(Text.get_text, labels), np.inf, SMALL) - 0.06 if labels[0].get_rotation() else LINE
