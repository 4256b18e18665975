"""The leading markers, by name."""

import pandas as pd

from omitype.figures.chart import records
from omitype.report.wording import feature_name


def leading_markers(markers: pd.DataFrame, limit: int) -> dict[tuple[str, ...], list[str]]:
    """The first significant markers of each omics, subtype and direction."""
    if markers.empty:
        return {}
    best = markers[markers["significant"].astype(bool)].sort_values("rank", kind="stable")
    return {
        tuple(map(str, key)): [feature_name(row.feature, row.gene) for row in records(rows.head(limit))]
        for key, rows in best.groupby(["omics", "subtype", "direction"], observed=True)
    }
