"""Which splits of the tree follow a batch. Fitting cannot tell, since it never sees the clinical table."""

from dataclasses import replace

import pandas as pd

from omitype.analysis.association import followed_batches
from omitype.subtyping.subtypes import Subtyping


def with_batches(subtyping: Subtyping, clinical: pd.DataFrame | None, seed: int) -> Subtyping:
    """The subtyping with a `batch` column in its tables `splits` and `second_grouping`."""
    tables, levels = dict(subtyping.tables), subtyping.levels

    def followed(labels: pd.Series) -> str | None:
        return ",".join(followed_batches(labels, clinical, seed)) or None

    if (splits := tables.get("splits")) is not None and levels is not None:
        halves = [(levels[f"k{row['k']}"], [row["first"], row["second"]]) for row in splits.to_dict("records")]
        tables["splits"] = splits.assign(batch=[followed(level[level.isin(names)]) for level, names in halves])
    if (second := tables.get("second_grouping")) is not None:
        found = {omics: followed(rows.set_index("sample")["group"]) for omics, rows in second.groupby("omics")}
        tables["second_grouping"] = second.assign(batch=second["omics"].map(found))
    return replace(subtyping, tables=tables)
