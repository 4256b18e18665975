"""Whether a split of a cohort that has only mutations is more than the carriers of one gene against the rest."""

import numpy as np

from omitype.preprocess import Prepared

MAX_GENES = 200
N_PERMUTATIONS = 1999
# Patients are shuffled only among so many of like burden, since a high burden makes all genes go together.
STRATUM_SIZE = 6


def alterations(data: Prepared) -> np.ndarray:
    """Patients x the most often altered features: 1 where altered. A missing omics has none."""
    tables = []
    for view in data.views.values():
        tables.append(np.zeros((len(data), view.values.shape[1]), dtype=np.float32))
        tables[-1][view.rows] = np.abs(view.values - np.median(view.sampled_values())) > 0.5
    return np.hstack(tables)


def dependence_p(altered: np.ndarray, present: np.ndarray, first: np.ndarray, second: np.ndarray, seed: int) -> float:
    """The permutation p that the gene which best tells two groups apart is independent of all others.

    The null keeps each gene's frequency, each patient's burden in the other genes, and who has which omics.
    """
    pooled = altered[first | second].mean(axis=0)
    contrast = np.square(altered[first].mean(axis=0) - altered[second].mean(axis=0)) / (pooled * (1 - pooled) + 1e-9)
    leading = altered[:, contrast.argmax()]
    others = np.delete(altered, contrast.argmax(), axis=1)
    burden, pattern = others.sum(axis=1), np.unique(present, axis=0, return_inverse=True)[1].ravel()
    others = others[:, np.argsort(-others.sum(axis=0), kind="stable")[:MAX_GENES]]

    rng = np.random.default_rng(seed)
    order = np.lexsort((rng.random(len(burden)), burden, pattern))
    strata = pattern[order] * len(order) + np.arange(len(order)) // STRATUM_SIZE
    shuffles = np.argsort(strata + rng.random((N_PERMUTATIONS, len(order))), axis=1)
    shared = np.vstack([leading[order], leading[order][shuffles]]) @ others[order]
    statistics = (np.square(shared - shared.mean(axis=0)) / (shared.var(axis=0) + 0.25)).sum(axis=1)
    return float(np.mean(statistics >= statistics[0]))
