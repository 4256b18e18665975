"""Who is in which subtype, and who has which omics."""

import numpy as np
import pandas as pd

from omitype.analysis.findings import Findings
from omitype.cohort import Cohort
from omitype.core.labels import codes


def describe_cohort(cohort: Cohort, groups: pd.Series) -> Findings:
    """The tables `subtype_sizes`, `omics_presence` and `omics_patterns`."""
    group = codes(groups)
    sizes = np.bincount(group)
    present, names = cohort.presence.loc[groups.index].to_numpy(), np.array(list(cohort.views), dtype=object)
    order = np.lexsort([*~present.T[::-1], group])
    presence = {
        "sample": np.repeat(groups.index[order], len(names)),
        "subtype": np.repeat(groups.to_numpy(dtype=object)[order], len(names)),
        "omics": np.tile(names, len(order)),
        "present": present[order].ravel(),
    }
    patterns, counts = np.unique(present, axis=0, return_counts=True)
    combinations = pd.DataFrame(
        {"omics": [",".join(names[row]) for row in patterns], "n_omics": patterns.sum(axis=1), "n_patients": counts}
    )
    shares = {"subtype": groups.cat.categories, "n_patients": sizes, "share": sizes / len(group)}
    tables = {
        "subtype_sizes": pd.DataFrame(shares),
        "omics_presence": pd.DataFrame(presence),
        "omics_patterns": combinations.sort_values(["n_patients", "n_omics"], ascending=False, ignore_index=True),
    }
    return Findings(tables)
