"""Tables in, figures out: every figure of the report, as a matplotlib figure."""

from matplotlib.figure import Figure

from omitype.core.errors import InputError
from omitype.figures.chart import Chart, Tables

__all__ = ["available", "draw"]


def available(tables: Tables) -> list[str]:
    """The names of the figures that these tables allow, which are also their file names in figures/."""
    return list(_charts(tables))


def draw(name: str, tables: Tables) -> Figure:
    """Draw one figure of the report.

    Parameters
    ----------
    name
        One of `available(tables)`.
    tables
        A result's tables by name.

    Returns
    -------
    A figure that pyplot does not know of. It shows itself in a notebook, and has `savefig`.
    """
    charts = _charts(tables)
    if name not in charts:
        raise InputError(f"There is no figure '{name}'. These tables allow: {', '.join(charts) or 'none'}.")
    return charts[name].draw()


def _charts(tables: Tables) -> dict[str, Chart]:
    from omitype.analysis.topics import topics

    return {chart.name: chart for topic in topics() for charts in topic.charts for chart in charts(tables)}
