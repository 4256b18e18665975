"""What the plotting functions share: a result's tables in the user's colours, and the user's axes."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from omitype.analysis.survival.choices import matching
from omitype.core.errors import InputError
from omitype.core.notices import examples
from omitype.figures.chart import Chart, Tables, colours_of, has, where
from omitype.figures.export import keeping_text
from omitype.figures.palette import palette_table
from omitype.figures.plots.marks import small_type
from omitype.figures.text import printable
from omitype.results.result import Result
from omitype.settings.options import Palette


def tables_of(result: Result, palette: Palette | None) -> dict[str, pd.DataFrame]:
    """The result's tables, with this palette laid over any that it has."""
    if not isinstance(result, Result) or "subtypes" not in result.report_tables:
        raise InputError(
            "Give a result with subtypes. For labels of your own, use omitype.characterise(cohort, labels)."
        )
    tables = dict(result.report_tables)
    if palette is not None:
        chosen = palette_table(palette, list(colours_of(tables)))
        tables["palette"] = pd.concat([tables["palette"], chosen]) if has(tables, "palette") else chosen
    return tables


def require(result: Result, tables: Tables, name: str, what: str, otherwise: str, **wanted: object) -> pd.DataFrame:
    """The rows of a table that a figure needs, or an error that says how to get them."""
    if len(rows := where(tables, name, **wanted)):
        return rows
    if result.provenance.command == "fit" and name != "splits":
        otherwise = "A fit is not described: use omitype.run, or omitype.characterise(cohort, fit)."
    raise InputError(f"This result has no {what}. {otherwise}")


def one_of(given: str | None, known: Collection[str], what: str) -> str:
    """The known name that the user means; the first, if they gave none."""
    if (found := matching(str(given), known) if given else next(iter(known))) is None:
        raise InputError(f"There is no {what} '{given}' here. Choose from {examples(known, 12)}.")
    return found


def drawn(charts: Iterable[Chart], prefix: str = "") -> Figure:
    """The first of the report's figures whose name starts so."""
    return next(chart for chart in charts if chart.name.startswith(prefix)).draw()


def add_key(axes: Axes, colours: Mapping[str, Any], **place: Any) -> None:
    """A legend in which names are plain text, even those that start with an underscore or hold dollar signs."""
    swatches = [Patch(color=colour) for colour in colours.values()]
    legend = axes.legend(
        swatches, ["x"] * len(swatches), frameon=False, fontsize=small_type(), handlelength=0.8, **place
    )
    for text, name in zip(legend.get_texts(), colours, strict=True):
        text.set(text=printable(name), parse_math=False)


def finished(axes: Axes) -> Figure:
    """The figure that the user's axes are in."""
    figure = axes.figure
    while not isinstance(figure, Figure):
        figure = figure.figure
    return keeping_text(figure)
