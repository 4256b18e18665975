"""Tables in, figures out: every figure of the report, as a matplotlib figure."""

import pandas as pd
from matplotlib.figure import Figure

from omitype.core.errors import InputError
from omitype.figures.chart import Chart, Tables

__all__ = ["available", "draw"]


def available(tables: Tables) -> list[str]:
    """The names of the figures that these tables allow, which are also their file names in figures/."""
    return list(_charts(tables))


def draw(name: str, tables: Tables) -> Figure:
    """Draw one of `available(tables)` from a result's `tables`, or from its `report_tables`, which allow them all.

    pyplot does not know of the figure. It shows itself in a notebook, and has `savefig`.
    """
    charts = _charts(tables)
    if name not in charts:
        raise InputError(f"There is no figure '{name}'. These tables allow: {', '.join(charts) or 'none'}.")
    return charts[name].draw()


def _charts(tables: Tables) -> dict[str, Chart]:
    from omitype.analysis.topics import topics

    if "subtypes" not in tables:  # As in `Result.tables`.
        patients = tables.get("omics_presence", pd.DataFrame()).reindex(columns=["sample", "subtype"])
        tables = {**tables, "subtypes": patients.drop_duplicates()}
    return {chart.name: chart for topic in topics() for charts in topic.charts for chart in charts(tables)}
