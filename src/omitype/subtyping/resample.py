"""Refit a method on subsamples, to see how much of its answer depends on who is in the cohort."""

from contextlib import suppress
from functools import partial

import numpy as np
from sklearn.base import clone

from omitype.core.errors import FitError, InputError
from omitype.core.parallel import map_tasks
from omitype.methods.base import Method
from omitype.methods.consensus import Consensus
from omitype.methods.kmeans import subsample_kmeans
from omitype.methods.partitions import adjusted_rand, one_hot, subsamples
from omitype.methods.votes import Votes
from omitype.preprocess import Prepared

N_REFITS = 10


def stability(estimator: Method, data: Prepared, seed: int = 0) -> float:
    """Mean ARI between an estimator fitted on `data` and its refits on five 80% subsamples."""
    runs = _refits(estimator, data, 5, seed)
    agreements = [adjusted_rand(estimator.labels_[run >= 0], run[run >= 0]) for run in runs if run.max() >= 0]
    return float(np.mean(agreements)) if agreements else float("nan")


def resampled_votes(estimator: Method, data: Prepared, seed: int = 0) -> Votes:
    """Clusterings of subsamples, aligned with the labels of an estimator that was fitted on `data`."""
    if isinstance(estimator, Consensus):
        return estimator.votes()
    # The fit itself votes too, so that every patient has a vote even if refits fail.
    runs = np.vstack([estimator.labels_, _refits(estimator, data, N_REFITS, seed)])
    runs = runs[runs.max(axis=1) >= 0]
    return Votes(one_hot(runs, estimator.n_clusters), np.ones(len(runs))).aligned(estimator.labels_)


def _refits(estimator: Method, data: Prepared, count: int, seed: int) -> np.ndarray:
    """Subsamples x patients labels, with -1 for those left out."""
    rng = np.random.default_rng(seed)
    included = subsamples(len(data), count, rng)
    if getattr(estimator, "preset", None) == "paper":
        # Training again would take hours, so only the clustering of the embedding is repeated.
        return np.where(included, subsample_kmeans(estimator.embedding_, estimator.n_clusters, included, rng), -1)
    task = partial(_refit, clone(estimator), data)
    items = list(zip(included, rng.integers(2**31, size=count).tolist(), strict=True))
    return np.array(map_tasks(task, items, "Refitting on subsamples", distribute=True))


def _refit(estimator: Method, data: Prepared, item: tuple[np.ndarray, int]) -> np.ndarray:
    included, seed = item
    labels = np.full(len(data), -1)
    # A tiny subsample may not hold k groups, which says nothing against the fit on everyone.
    with suppress(InputError, FitError):
        refit = clone(estimator).set_params(random_state=seed).fit(data.subset(np.flatnonzero(included)))
        labels[included] = refit.labels_
    return labels
