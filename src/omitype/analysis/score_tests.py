"""Whether scores, such as those of cell types or pathways, differ between subtypes."""

import numpy as np
import pandas as pd

from omitype.analysis.contrasts import MIN_PATIENTS, subtype_fdr
from omitype.analysis.permutation import fdr, never_zero
from omitype.core.labels import codes, restricted

SCORE_TEST_METHODS = (
    "Scores were compared between subtypes by the Kruskal-Wallis test, and each subtype with the rest by the Wilcoxon "
    "rank-sum test. The FDR of the latter was over all scores and subtypes, and no less than the smallest within the "
    "subtype alone."
)


def compare_scores(scores: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Test each column of a patients x scores table by subtype. Missing values are skipped.

    Parameters
    ----------
    groups
        Categorical, by sample, as `Context.labels` is. Patients who are not in both are left out.

    Returns
    -------
    A row for each `score` and `subtype`, in the order of the columns and of the subtypes.

    - Of the subtype: `n`, `mean`, `median`, `z` (its mean, in standard deviations from everyone's) and `auc`.
    - Of the score: `effect` (the share of the ranks' variance that lies between subtypes), and the Kruskal-Wallis
      `p`, with its `fdr` over the scores.
    - Of the subtype against the rest: the Wilcoxon `p_subtype`, with its `fdr_subtype` by `subtype_fdr`. Both are
      missing if either side has under `MIN_PATIENTS` values.
    """
    from scipy.special import chdtrc

    groups = restricted(groups, scores.index)
    values = scores.loc[groups.index].astype(float)
    subtypes = list(groups.cat.categories)
    members = np.eye(len(subtypes))[codes(groups)]
    n = values.notna().to_numpy().T @ members
    total = n.sum(axis=1, keepdims=True)
    ranks = np.nan_to_num(values.rank().to_numpy().T - (total + 1) / 2)
    sums, squares = ranks @ members, np.square(ranks).sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = values.fillna(0).to_numpy().T @ members / n
        z = (mean - values.mean().to_numpy()[:, None]) / values.std().to_numpy()[:, None]
        effect = np.sum(sums**2 / np.maximum(n, 1), axis=1, keepdims=True) / squares
        auc = 0.5 + sums / (n * (total - n))
        against_rest = sums**2 * total * (total - 1) / (n * (total - n) * squares)
    df = np.count_nonzero(n, axis=1, keepdims=True) - 1
    p = never_zero(np.where(df > 0, chdtrc(np.maximum(df, 1), effect * (total - 1)), np.nan))
    p_subtype = never_zero(np.where(np.minimum(n, total - n) >= MIN_PATIENTS, chdtrc(1, against_rest), np.nan))
    columns = {
        "score": scores.columns.to_numpy(dtype=object)[:, None],
        "subtype": np.array(subtypes, dtype=object),
        "n": n.astype(int),
        "mean": mean,
        "median": values.groupby(codes(groups)).median().to_numpy().T,
        "z": np.where(squares > 0, z, np.nan),
        "auc": auc,
        "effect": effect,
        "p": p,
        "fdr": fdr(p),
        "p_subtype": p_subtype,
        "fdr_subtype": subtype_fdr(p_subtype.ravel(), np.indices(n.shape)[1].ravel()).reshape(n.shape),
    }
    return pd.DataFrame({name: np.broadcast_to(column, n.shape).ravel() for name, column in columns.items()})
