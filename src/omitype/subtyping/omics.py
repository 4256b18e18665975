"""What each omics adds to the subtypes, and whether the subtypes follow who has it."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc

from omitype.core.errors import InputError
from omitype.methods.factors import N_FACTORS
from omitype.methods.missing import BlockRegression
from omitype.methods.partitions import one_hot, subsamples
from omitype.preprocess import Prepared, View

MIN_SHARED_PATIENTS = 10
# Cramér's V from which subtypes are said to follow missingness, if chance is also ruled out.
STRONG_ASSOCIATION = 0.4


def require_comparable(data: Prepared) -> None:
    """Refuse omics measured on almost separate patients, whose subtypes could only be the omics themselves."""
    has = data.present.astype(int)
    shared = has.T @ has
    group_of = connected_components(shared >= min(MIN_SHARED_PATIENTS, len(data) // 4))[1]
    main = group_of == group_of[np.diag(shared).argmax()]
    stranded = ~data.present[:, main].any(axis=1)
    if stranded.any():
        names, apart = np.array(list(data.views)), data.present[stranded].any(axis=0)
        raise InputError(
            f"{', '.join(names[apart])} and {', '.join(names[main])} have only {shared[np.ix_(apart, main)].max()} "
            f"patients in common, too few to compare the {stranded.sum()} who have only the former with the rest. "
            "Check the sample IDs, or run the omics separately."
        )


def contribution_table(data: Prepared, labels: np.ndarray, seed: int) -> pd.DataFrame:
    """Per omics: its share of the variance that the subtypes explain, and how much of it the others predict."""
    explained = np.array([_explained(view, labels) for view in data.views.values()])
    shared = _predictable_share(data, seed)
    return pd.DataFrame(
        {
            "omics": list(data.views),
            "n_patients": data.present.sum(axis=0),
            "contribution": explained / explained.sum(),
            "shared": shared,
            "specific": 1 - shared,
        }
    )


def missingness_table(data: Prepared, labels: np.ndarray) -> pd.DataFrame:
    """For each omics that some patients lack, the association of lacking it with subtype (chi-square)."""
    groups = one_hot(labels, labels.max() + 1).astype(np.float64)
    sizes, rows = groups.sum(axis=0), []
    for name, has in zip(data.views, data.present.T, strict=True):
        if not has.all():
            share = has.mean()
            statistic = (np.square(has @ groups - share * sizes) / sizes).sum() / (share * (1 - share))
            cramers_v, p = np.sqrt(statistic / len(data)), max(chdtrc(len(sizes) - 1, statistic), 1e-300)
            rows.append((name, int((~has).sum()), cramers_v, p, bool(cramers_v >= STRONG_ASSOCIATION and p < 0.01)))
    return pd.DataFrame(rows, columns=["omics", "n_missing", "cramers_v", "p", "flagged"])


def _explained(view: View, labels: np.ndarray) -> float:
    """The share of the view's variance that lies between subtypes, less what random groups would explain."""
    groups = one_hot(labels[view.rows], labels.max() + 1)
    sizes = groups.sum(axis=0)
    between = (np.square(groups.T @ view.axes.scores).sum(axis=1) / np.maximum(sizes, 1)).sum() / len(view.rows)
    chance = view.axes.variances.sum() * (np.count_nonzero(sizes) - 1) / (len(view.rows) - 1)
    return max(float(between - chance) / view.weight, 1e-9)


def _predictable_share(data: Prepared, seed: int) -> np.ndarray:
    """Cross-validated R squared of each view's leading axes on those of the other views."""
    blocks, present = data.padded_scores(N_FACTORS), data.present
    error, total = np.zeros(len(blocks)), np.zeros(len(blocks))
    for training in subsamples(len(data), 5, np.random.default_rng(seed)):
        regression = BlockRegression.fit([block[training] for block in blocks], present[training])
        for view, block in enumerate(blocks):
            others = present & (np.arange(len(blocks)) != view)
            rows = ~training & present[:, view] & others.any(axis=1)
            if rows.any():
                predicted = regression.complete([other[rows] for other in blocks], others[rows])
                error[view] += np.square(predicted[:, regression.block_of_column == view] - block[rows]).sum()
                total[view] += np.square(block[rows]).sum()
    return np.maximum(total - error, 0) / np.maximum(total, 1e-12)
