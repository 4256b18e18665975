"""Similarity network fusion (Wang et al. 2014), in the variant of SNFtool 2.3."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.sparse import csr_array

from omitype.core.limits import require_number
from omitype.methods.base import Method, Seed
from omitype.methods.classical.graph import (
    affinity,
    mean_over_shared,
    pairs_among,
    spectral_clusters,
    strongest_links,
)
from omitype.methods.description import Description
from omitype.preprocess import Prepared

# Sparse products win over BLAS below about this share of non-zero entries.
MAX_SPARSE_DENSITY = 0.06


@dataclass(eq=False, repr=False)
class SNF(Method):
    """Diffuse each omics' network through its nearest neighbours towards the others', then cluster their mean.

    Where patients lack an omics, each pair's link is averaged over the omics that the pair shares.

    Parameters
    ----------
    n_neighbours, n_rounds, width
        The paper's K, T and mu. In a small cohort K falls to the mean size of a cluster.
    """

    min_views = 2
    # Fusion holds twice as many patients x patients matrices as the other network methods.
    max_patients = 3000
    description = Description(
        "A patient similarity network was built for each omics, and the networks were merged by similarity network "
        "fusion (SNF) and partitioned by spectral clustering.",
        "Each network held the patients who have that omics, and a pair's link was averaged over the omics it shares.",
        ("Wang et al. (2014), Similarity network fusion, Nature Methods",),
    )

    n_clusters: int = 3
    _: KW_ONLY
    n_neighbours: int = 20
    n_rounds: int = 20
    width: float = 0.5
    random_state: Seed = 0

    def _fit(self, data: Prepared) -> tuple[np.ndarray, np.ndarray]:
        require_number("n_neighbours", self.n_neighbours, 2, whole=True)
        require_number("n_rounds", self.n_rounds, 1, 1000, whole=True)
        require_number("width", self.width, 0.25, 10)
        return spectral_clusters(self.network(data), self.n_clusters, self.seed_)

    def network(self, data: Prepared) -> np.ndarray:
        """The patients x patients fused network."""
        networks, kernels = [], []
        for view in data.views.values():
            # With more neighbours than a cluster has patients, diffusion would wipe the clusters out.
            count = min(self.n_neighbours, max(2, len(view.rows) // self.n_clusters))
            networks.append(_normalised(affinity(view.squared_distances, count, self.width)))
            kernel = strongest_links(networks[-1], count)
            kernels.append(csr_array(kernel) if np.count_nonzero(kernel) < MAX_SPARSE_DENSITY * kernel.size else kernel)
        others = _Others(data)
        for _ in range(self.n_rounds):
            networks = [
                _normalised(kernel @ (kernel @ target).T)
                for kernel, target in zip(kernels, others.means(networks), strict=True)
            ]
        return _normalised(mean_over_shared((len(network) * network for network in networks), data))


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
