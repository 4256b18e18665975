"""Whether a method on all omics recovers the known classes better than the best omics alone."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from omitype.analysis.agreement.summary import normalised_mutual_information
from omitype.methods.partitions import cross_table

N_RESAMPLES = 1000
MIN_PATIENTS = 20


def integration_gains(
    truth: pd.Series, labellings: Mapping[str, pd.Series], alone: Sequence[str], seed: int = 0
) -> pd.DataFrame:
    """The table `comparison_integration`, on the patients who have a known class and are in every labelling.

    The interval is a paired bootstrap's, over patients with their labels held fixed. The best of `alone` is picked
    again in each resample.
    """
    labels = pd.DataFrame(dict(labellings)).dropna().sort_index()
    known = truth.reindex(labels.index).dropna()
    methods = [name for name in labels if name not in alone]
    if not (methods and alone) or len(known) < MIN_PATIENTS or known.nunique() < 2:
        return pd.DataFrame()
    classes = pd.factorize(known)[0]
    codes = {name: pd.factorize(column)[0] for name, column in labels.loc[known.index].items()}
    size, rng = max(int(each.max()) for each in (classes, *codes.values())) + 1, np.random.default_rng(seed)

    def scores(rows: np.ndarray) -> np.ndarray:
        tables = [cross_table(classes[rows], each[rows], size) for each in codes.values()]
        return normalised_mutual_information(np.array(tables))

    n = len(known)
    observed = pd.Series(scores(np.arange(n)), labels.columns)
    resampled = pd.DataFrame([scores(rng.integers(n, size=n)) for _ in range(N_RESAMPLES)], columns=labels.columns)
    gains = resampled[methods].sub(resampled[list(alone)].max(axis="columns"), axis="index")
    best = observed[list(alone)].idxmax()
    columns = {
        "best_alone": best,
        "n_patients": n,
        "nmi": observed[methods],
        "nmi_alone": observed[best],
        "gain": observed[methods] - observed[best],
        "low": gains.quantile(0.025),
        "high": gains.quantile(0.975),
    }
    return pd.DataFrame(columns, index=pd.Index(methods, name="method")).reset_index()
