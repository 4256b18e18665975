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
    from omitype.analysis.agreement import figures as agreement
    from omitype.analysis.association import figures as clinical
    from omitype.analysis.comparison import figures as comparison
    from omitype.analysis.markers.figures import heatmaps, volcano
    from omitype.analysis.overview import figures as cohort
    from omitype.analysis.pathways import figures as pathways
    from omitype.analysis.replication import figures as validation
    from omitype.analysis.structure.figures import clarity as structure
    from omitype.analysis.structure.figures import embedding, selection
    from omitype.analysis.survival.figures import curves as survival

    plans = (
        *(
            cohort.charts,
            selection.evidence_charts,
            selection.split_charts,
            structure.charts,
            embedding.charts,
            survival.charts,
        ),
        *(clinical.charts, clinical.confounder_charts, agreement.charts),
        *(heatmaps.marker_charts, volcano.charts, heatmaps.mutation_charts, survival.marker_charts),
        *(pathways.charts, heatmaps.score_charts, comparison.charts, comparison.agreement_charts),
        *(validation.size_charts, validation.reproducibility_charts),
    )
    return {chart.name: chart for plan in plans for chart in plan(tables)}
