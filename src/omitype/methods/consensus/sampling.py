"""The patients that the consensus learns from: each tumour once, and no more than it needs."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from omitype.methods.factors import N_FACTORS, agreed_factors
from omitype.preprocess import Prepared

MAX_PATIENTS = 2000
MIN_PATIENTS_PER_OMICS = 100
# On the minor axes, which are mostly a sample's own noise, strangers correlate at about 0 and replicates near 1.
REPLICATE_CORRELATION = 0.8
MIN_MINOR_AXES = 20
# A larger set of look-alikes may be a subtype.
MAX_REPLICATES = 6


def spread_sample(data: Prepared) -> np.ndarray:
    """Patients evenly spaced along the first shared factor, with enough of every omics among them."""
    if len(data) <= MAX_PATIENTS:
        return np.arange(len(data))
    position = agreed_factors(data).scores[:, 0]
    wanted = [
        (np.arange(len(data)), MAX_PATIENTS),
        *((view.rows, MIN_PATIENTS_PER_OMICS) for view in data.views.values()),
    ]
    ordered = [(rows[np.argsort(position[rows], kind="stable")], min(count, len(rows))) for rows, count in wanted]
    return np.unique(np.concatenate([rows[np.arange(count) * len(rows) // count] for rows, count in ordered]))


def are_replicates(data: Prepared) -> np.ndarray:
    """Whether each sample all but repeats an earlier one. Clumps of replicates would pass for groups with gaps."""
    blocks = zip(data.padded_scores(), data.views.values(), strict=True)
    minor = [scores[:, N_FACTORS:] for scores, view in blocks if not view.is_discrete]
    if not minor:
        return np.zeros(len(data), dtype=bool)
    joined = np.hstack(minor)
    joined[np.count_nonzero(joined, axis=1) < MIN_MINOR_AXES] = 0
    joined /= np.maximum(np.linalg.norm(joined, axis=1, keepdims=True), 1e-12)
    tumour_of = connected_components(joined @ joined.T > REPLICATE_CORRELATION, directed=False)[1]
    _, first, sizes = np.unique(tumour_of, return_index=True, return_counts=True)
    return (sizes[tumour_of] <= MAX_REPLICATES) & (first[tumour_of] != np.arange(len(data)))
