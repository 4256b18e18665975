"""Patient-by-patient networks: affinities, neighbours, pooling over omics, and the spectral step."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from omitype.methods.kmeans import kmeans
from omitype.methods.partitions import one_hot
from omitype.preprocess import Prepared, leading_eigenvectors

# A fit holds about a dozen patients x patients matrices, of 64 MB each at this size, and ten refits may run at once.
MAX_NETWORK_PATIENTS = 4000
MAX_ROTATIONS = 20


def affinity(dissimilarity: np.ndarray, n_neighbours: int, width: float) -> np.ndarray:
    """A normal density of each dissimilarity, as wide as the two patients' neighbourhoods (Wang et al. 2014)."""
    count = max(1, min(n_neighbours, len(dissimilarity) - 1))
    # A patient's own zero is among the smallest, and adds nothing to the sum.
    nearest = np.partition(dissimilarity, min(count, len(dissimilarity) - 1), axis=1)[:, : count + 1]
    radius = nearest.sum(axis=1) / count
    spread = (radius[:, None] + radius + dissimilarity) * (width / 3)
    # Identical patients, as among sparse mutations, would otherwise have a spread of zero.
    np.maximum(spread, max(1e-4 * spread.mean(), 1e-12), out=spread)
    return np.exp(-0.5 * np.square(dissimilarity / spread)) / (spread * float(np.sqrt(2 * np.pi)))


def symmetrised(network: np.ndarray) -> np.ndarray:
    """The mean of a matrix and its transpose."""
    return (network + network.T) / 2


def unit_rows(network: np.ndarray) -> np.ndarray:
    """Each row scaled to sum to 1. An empty row stays so."""
    return network / np.maximum(network.sum(axis=1, keepdims=True), 1e-30)


def laplacian(network: np.ndarray) -> np.ndarray:
    """The unnormalised Laplacian of a symmetric network."""
    return np.diag(network.sum(axis=1)) - network


def largest_in_rows(network: np.ndarray, count: int) -> np.ndarray:
    """Keep each row's `count` largest entries, and any tied with them."""
    position = len(network) - min(count, len(network))
    return network * (network >= np.partition(network, position, axis=1)[:, position, None])


def strongest_links(network: np.ndarray, count: int) -> np.ndarray:
    """Each row's `count` largest entries, and any tied with them, scaled to sum to 1."""
    return unit_rows(largest_in_rows(network, count))


def squared_distances(points: np.ndarray) -> np.ndarray:
    """Between all rows."""
    centred = points - points.mean(axis=0)
    gram = centred @ centred.T
    return np.maximum(gram.diagonal()[:, None] + gram.diagonal() - 2 * gram, 0)


def within_cluster(n_neighbours: int, n_patients: int, n_clusters: int) -> int:
    """`n_neighbours`, but no more than the other patients in a cluster of mean size."""
    return min(n_neighbours, max(1, n_patients // n_clusters - 1))


def nearest_neighbours(dissimilarity: np.ndarray, count: int) -> csr_array:
    """In each row, 1 for the `count` nearest other patients."""
    size, count = len(dissimilarity), min(count, len(dissimilarity) - 1)
    to_others = dissimilarity.copy()
    np.fill_diagonal(to_others, np.inf)
    nearest = np.argpartition(to_others, count - 1, axis=1)[:, :count]
    return csr_array((np.ones(nearest.size), (np.repeat(np.arange(size), count), nearest.ravel())), (size, size))


def neighbour_graph(dissimilarity: np.ndarray, count: int) -> csr_array:
    """1 where either patient is among the other's `count` nearest."""
    links = nearest_neighbours(dissimilarity, count)
    return links.maximum(links.T)


def pairs_among(rows: np.ndarray, size: int) -> tuple[Any, ...]:
    """The index of some patients' block in a size x size matrix; a plain slice, which is quicker, for them all."""
    return np.s_[:, :] if len(rows) == size else np.ix_(rows, rows)


def mean_over_shared(
    matrices: Iterable[np.ndarray], data: Prepared, weights: Sequence[float] | None = None
) -> np.ndarray:
    """For each pair of patients, the sum of the omics' entries over the summed weights of the omics they share.

    Each matrix covers one view's patients. A pair with no omics in common gets the mean of the other pairs.
    """
    total = np.zeros((len(data), len(data)), dtype=np.float32)
    for matrix, view in zip(matrices, data.views.values(), strict=True):
        total[pairs_among(view.rows, len(data))] += matrix
    present = data.present.astype(np.float32)
    shared = (present if weights is None else present * np.array(weights, dtype=np.float32)) @ present.T
    apart = shared == 0
    np.divide(total, shared, out=total, where=~apart)
    if apart.any():
        n_linked = total.size - len(total) - apart.sum()
        total[apart] = (total.sum() - total.trace()) / max(n_linked, 1)
    return total


def levelled_over_omics(links: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Symmetric, non-negative links that do not group patients by the omics which they lack.

    The pairs that share the same omics are scaled to the mean of all links. Pairs that share none are first linked
    through the patients who share an omics with both.
    """
    if present.all():
        return links
    patterns, pattern_of = np.unique(present, axis=0, return_inverse=True)
    in_common = np.packbits(patterns[:, None] & patterns, axis=2).reshape(len(patterns) ** 2, -1)
    kinds = np.unique(in_common, axis=0, return_inverse=True)[1].reshape(len(patterns), -1)
    kinds = kinds[np.ix_(pattern_of.ravel(), pattern_of.ravel())]
    known = (present.astype(np.float32) @ present.T > 0).astype(np.float32)
    apart = known == 0
    np.fill_diagonal(known, 0)
    links = _at_one_level(links, kinds, known)
    if apart.any():
        n_between = known @ known
        paths = np.divide(links @ links, n_between, out=np.ones_like(links), where=n_between > 0)
        links += _at_one_level(paths, kinds, apart)
    return links


def _at_one_level(links: np.ndarray, kinds: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The counted links over the mean of their kind. A kind of few pairs keeps nearer to the mean of all."""
    links = links * counted
    sums, sizes = (np.bincount(kinds.ravel(), each.ravel()) for each in (links, counted))
    means = (sums + len(links) * sums.sum() / max(sizes.sum(), 1)) / (sizes + len(links))
    return (links / np.maximum(means, 1e-30)[kinds]).astype(np.float32)


def joined_squared_distances(data: Prepared) -> np.ndarray:
    """Squared distances on the omics side by side, up to a factor; each pair is compared on the omics it shares."""
    views = data.views.values()
    return mean_over_shared((view.squared_distances for view in views), data, [view.weight for view in views])


def spectral_clusters(network: np.ndarray, n_clusters: int, seed: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Labels, and the unit-length rows of the normalised Laplacian's lowest eigenvectors (Yu and Shi 2003)."""
    scale = 1 / np.sqrt(network.sum(axis=1))
    vectors = leading_eigenvectors(network * scale * scale[:, None], n_clusters)[1]
    embedding = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    labels = _rotate_to_indicators(embedding)
    if len(np.unique(labels)) < n_clusters:
        labels = kmeans(embedding, n_clusters, seed)[0]
    return labels, embedding


def _rotate_to_indicators(embedding: np.ndarray) -> np.ndarray:
    """Turn the embedding until its rows lie along the axes. This can leave an axis without patients."""
    n_clusters = embedding.shape[1]
    rotation = np.zeros((n_clusters, n_clusters))
    rotation[:, 0] = embedding[round(len(embedding) / 2) - 1]
    for column in range(1, n_clusters):
        rotation[:, column] = embedding[np.abs(embedding @ rotation).sum(axis=1).argmin()]
    labels = np.full(len(embedding), -1)
    for _ in range(MAX_ROTATIONS):
        previous, labels = labels, (embedding @ rotation).argmax(axis=1)
        if np.array_equal(labels, previous):
            break
        left, _, right = np.linalg.svd(one_hot(labels, n_clusters).T @ embedding)
        rotation = (left @ right).T
    return labels
