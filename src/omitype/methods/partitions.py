"""Small operations on cluster labels, which are whole numbers from 0."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def one_hot(labels: np.ndarray, n_clusters: int) -> np.ndarray:
    """Indicators in a new last axis. A label of -1 (not clustered) gives zeros."""
    return (labels[..., None] == np.arange(n_clusters)).astype(np.float32)


def group_means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Groups x dimensions; 0 for a number that nobody has."""
    groups = one_hot(labels, labels.max() + 1)
    return groups.T @ points / np.maximum(groups.sum(axis=0), 1)[:, None]


def by_falling_size(labels: np.ndarray) -> np.ndarray:
    """The new number of each cluster; of two equal in size, the one with the earlier patient comes first."""
    _, first_member, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first_member, -sizes)))


def cross_table(first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    """Counts of patients by their label in each of two labellings."""
    return np.bincount(first * size + second, minlength=size * size).reshape(size, size)


def matching(labels: np.ndarray, reference: np.ndarray, n_clusters: int) -> np.ndarray:
    """For each cluster of `labels`, the cluster of `reference` that it stands for, one to one."""
    return linear_sum_assignment(cross_table(labels, reference, n_clusters), maximize=True)[1]


def adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    """The adjusted Rand index; scikit-learn's input checks would take most of a null test's time."""
    table = cross_table(first, second, int(max(first.max(), second.max())) + 1)
    both, rows, columns, total = (
        float((counts * (counts - 1.0)).sum()) for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    expected = rows * columns / max(total, 1)
    room = (rows + columns) / 2 - expected
    return (both - expected) / room if room else 1.0


def subsamples(n_patients: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Subsamples x patients: who is in each subsample of 80%. Every five leave each patient out once."""
    folds = [rng.permutation(n_patients) % 5 for _ in range(0, count, 5)]
    return np.array([fold != left_out for fold in folds for left_out in range(5)][:count])
