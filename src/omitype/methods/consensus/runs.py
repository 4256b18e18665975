"""Mixtures at every number of groups, by splitting one group at a time and then merging back.

Nothing here is random, so the runs do not depend on the seed. They differ by embedding and subsample.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from omitype.methods.mixture import MixtureFitter, Mixtures
from omitype.methods.votes import Votes

SHRINKAGE = 0.75
N_FOLDS = 5
KMEANS_ROUNDS = 6
MIXTURE_ROUNDS = 10
REFINING_SHRINKAGE = 0.4
REFINING_ROUNDS = 12
# The power of Ward's size term in the cost of a merge, taken in turn. A low one keeps small, distant groups.
SIZE_POWERS = (1, 0.25)


def systematic_subsamples(scores: np.ndarray) -> np.ndarray:
    """Five x patients: subsamples of 80%, which each leave out every fifth patient in the order of `scores`."""
    folds = np.argsort(np.argsort(scores, kind="stable")) % N_FOLDS
    return folds != np.arange(N_FOLDS)[:, None]


def cluster_at_every_k(embeddings: Sequence[np.ndarray], max_k: int) -> dict[int, np.ndarray]:
    """By k from 2: embeddings x runs x patients labels, from five subsamples on the way up and on the way down."""
    width = max(embedding.shape[1] for embedding in embeddings)
    points = np.stack([np.pad(embedding, ((0, 0), (0, width - embedding.shape[1]))) for embedding in embeddings])
    included = [systematic_subsamples(each[:, place % each.shape[1]]) for place, each in enumerate(embeddings)]
    fitter = MixtureFitter(points.repeat(N_FOLDS, axis=0), np.concatenate(included), SHRINKAGE)
    found: dict[int, list[np.ndarray]] = {k: [] for k in range(2, max_k + 1)}

    def settle(start: np.ndarray) -> tuple[Mixtures, np.ndarray]:
        mixtures = fitter.fit(start, MIXTURE_ROUNDS)
        memberships = mixtures.memberships(fitter.columns)
        found[start.shape[1]].append(memberships.argmax(axis=1).reshape(len(embeddings), N_FOLDS, -1))
        return mixtures, memberships

    memberships = np.ones_like(fitter.weights)
    for _ in range(2, max_k + 1):
        mixtures, memberships = settle(_kmeans(fitter, _split_widest(fitter, memberships)))
    for _ in range(2, max_k):
        mixtures, memberships = settle(_merge_nearest(mixtures, memberships))
    return {k: np.concatenate(labels, axis=1).astype(np.int16) for k, labels in found.items()}


def refined(points: np.ndarray, proposed: Votes) -> Mixtures:
    """A mixture in a richer space, started from each run and each on its own subsample."""
    n_runs = len(proposed.weights)
    axes = np.arange(ceil(n_runs / N_FOLDS)) % points.shape[1]
    included = np.concatenate([systematic_subsamples(points[:, axis]) for axis in axes])[:n_runs]
    return MixtureFitter(points, included, REFINING_SHRINKAGE).fit(proposed.memberships.mT, REFINING_ROUNDS)


def _split_widest(fitter: MixtureFitter, memberships: np.ndarray) -> np.ndarray:
    """Halve the group that has most scatter along one axis, across that axis."""
    fits = np.arange(len(memberships))
    shares, means = fitter.centres(memberships)
    scatter = (fitter.columns[:, None] * (memberships * fitter.weights)[:, :, None]) @ fitter.points[:, None]
    lengths, axes = np.linalg.eigh(scatter - (shares * means)[..., None] * means[:, :, None])
    widest = lengths[..., -1].argmax(axis=1)
    axis = axes[fits, widest, :, -1]
    beyond = (axis[:, None] @ fitter.columns)[:, 0] > (axis * means[fits, widest]).sum(axis=1, keepdims=True)
    memberships = np.concatenate([memberships, (memberships[fits, widest] * beyond)[:, None]], axis=1)
    memberships[fits, widest] -= memberships[:, -1]
    return memberships


def _kmeans(fitter: MixtureFitter, memberships: np.ndarray) -> np.ndarray:
    for _ in range(KMEANS_ROUNDS):
        means = fitter.centres(memberships)[1]
        closeness = means @ fitter.columns
        closeness -= 0.5 * np.square(means).sum(axis=2, keepdims=True)
        memberships = (closeness == closeness.max(axis=1, keepdims=True)).astype(np.float32)
    return memberships / memberships.sum(axis=1, keepdims=True)


def _merge_nearest(mixtures: Mixtures, memberships: np.ndarray) -> np.ndarray:
    fits, shares, k = np.arange(len(memberships)), mixtures.shares, memberships.shape[1]
    powers = np.resize(SIZE_POWERS, len(fits))[:, None, None]
    costs = mixtures.squared_distances() * (shares * shares.mT / (shares + shares.mT)) ** powers
    first, second = np.triu_indices(k, 1)
    cheapest = costs[:, first, second].argmin(axis=1)
    memberships = memberships.copy()
    memberships[fits, first[cheapest]] += memberships[fits, second[cheapest]]
    memberships[fits, second[cheapest]] = memberships[:, -1]
    return memberships[:, :-1]
