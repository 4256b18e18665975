"""Similarity network fusion, in two variants. Each omics' network covers the patients who have that omics."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from omitype.methods.classical.graph import mean_over_shared, pairs_among, strongest_links, symmetrised, unit_rows
from omitype.preprocess import Prepared

# Fusion holds twice as many patients x patients matrices as the other network methods.
MAX_FUSED_PATIENTS = 3000
# Sparse products win over BLAS below about this share of non-zero entries.
MAX_SPARSE_DENSITY = 0.06


def neighbour_counts(data: Prepared, n_neighbours: int, n_clusters: int) -> list[int]:
    """For each omics. With more neighbours than a cluster has patients, diffusion would wipe the clusters out."""
    return [min(n_neighbours, max(2, len(view.rows) // n_clusters)) for view in data.views.values()]


def fused(affinities: Iterable[np.ndarray], data: Prepared, counts: Sequence[int], n_rounds: int) -> np.ndarray:
    """As in SNFtool 2.3, which normalises each network after each round. Overwrites the affinities."""
    return _normalised(_diffused(list(map(_normalised, affinities)), data, counts, n_rounds, _normalised))


def fused_additively(
    affinities: Iterable[np.ndarray], data: Prepared, counts: Sequence[int], n_rounds: int = 20
) -> np.ndarray:
    """The variant that adds the identity to each network after each round."""

    def renewed(network: np.ndarray) -> np.ndarray:
        return _plus_identity(symmetrised(network) / len(network), 1)

    mean = _diffused([symmetrised(unit_rows(each)) for each in affinities], data, counts, n_rounds, renewed)
    return _plus_identity(symmetrised(unit_rows(mean)), 0.5)


def _diffused(
    networks: list[np.ndarray],
    data: Prepared,
    counts: Sequence[int],
    n_rounds: int,
    renewed: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The mean network after the rounds. It, and what `renewed` is given, are scaled by the number of patients."""
    kernels = [
        csr_array(kernel) if np.count_nonzero(kernel) < MAX_SPARSE_DENSITY * kernel.size else kernel
        for kernel in map(strongest_links, networks, counts)
    ]
    others = _Others(data)
    for _ in range(n_rounds):
        targets = zip(kernels, others.means(networks), strict=True)
        networks = [renewed(kernel @ (kernel @ target).T) for kernel, target in targets]
    return mean_over_shared((len(network) * network for network in networks), data)


class _Others:
    """For each omics, the mean network of the other omics among its own patients."""

    def __init__(self, data: Prepared) -> None:
        self.size = len(data)
        self.blocks = [pairs_among(view.rows, self.size) for view in data.views.values()]
        present = data.present.astype(np.float32)
        n_others = present @ present.T - 1
        self.weights = [1 / np.maximum(n_others[block], 1) for block in self.blocks]
        self.alone = [n_others[block] == 0 for block in self.blocks]

    def means(self, networks: list[np.ndarray]) -> list[np.ndarray]:
        """A pair that shares no other omics keeps its own link."""
        # A row sums to 1, so links are comparable between omics once multiplied by their number of patients.
        scaled = [network * len(network) for network in networks]
        total = np.zeros((self.size, self.size), dtype=np.float32)
        for block, network in zip(self.blocks, scaled, strict=True):
            total[block] += network
        for block, own, weight, alone in zip(self.blocks, scaled, self.weights, self.alone, strict=True):
            np.multiply(total[block] - own, weight, out=own, where=~alone)
        return scaled


def _normalised(network: np.ndarray) -> np.ndarray:
    """Give half of each row to the diagonal and half to the rest, then make it symmetric. Overwrites its input."""
    np.fill_diagonal(network, 0)
    network *= 0.25 / np.maximum(network.sum(axis=1, keepdims=True), 1e-30)
    np.fill_diagonal(network, 0.25)
    return network + network.T


def _plus_identity(network: np.ndarray, amount: float) -> np.ndarray:
    np.fill_diagonal(network, network.diagonal() + amount)
    return network
