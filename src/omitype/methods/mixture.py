"""Gaussian mixtures whose groups share one covariance, many fitted at once.

Unlike k-means, such a mixture allows groups of unequal size and discounts directions, such as tumour purity,
along which every group is spread out. Memberships here are fits x groups x patients.
"""

from dataclasses import dataclass

import numpy as np
from numpy.linalg import slogdet
from scipy.special import logsumexp


@dataclass(frozen=True)
class Mixtures:
    """Fits x groups x 1 `shares`, and fits x groups x dimensions `means` and `slopes` (means over the covariance)."""

    shares: np.ndarray
    means: np.ndarray
    slopes: np.ndarray

    def memberships(self, columns: np.ndarray) -> np.ndarray:
        """The probability of each group, for dimensions x patients `columns`."""
        scores = self.slopes @ columns
        scores += np.log(self.shares) - 0.5 * (self.slopes * self.means).sum(axis=2, keepdims=True)
        scores -= scores.max(axis=1, keepdims=True)
        # The floor keeps subnormal numbers, which are slow, out of the next products.
        np.exp(np.maximum(scores, -30, out=scores), out=scores)
        scores /= scores.sum(axis=1, keepdims=True)
        return scores

    def reordered(self, order: np.ndarray) -> "Mixtures":
        """With each fit's groups in its row of the fits x groups `order`."""
        parts = (self.shares, self.means, self.slopes)
        return Mixtures(*(np.take_along_axis(part, order[..., None], axis=1) for part in parts))

    def squared_distances(self) -> np.ndarray:
        """Fits x groups x groups: between the means, in standard deviations within the groups."""
        products = self.slopes @ self.means.mT
        lengths = np.diagonal(products, axis1=1, axis2=2)
        return lengths[:, None] + lengths[:, :, None] - 2 * products


class MixtureFitter:
    """Expectation-maximisation on several subsamples. Every patient gets memberships from every fit.

    Parameters
    ----------
    points
        Patients x dimensions, about centred; or one such matrix for each fit.
    included
        Fits x patients: who each fit learns from.
    shrinkage
        How far the covariance is pulled towards a sphere: 0 not at all, 1 entirely.
    """

    def __init__(self, points: np.ndarray, included: np.ndarray, shrinkage: float) -> None:
        self.points = np.asarray(points, dtype=np.float32)
        self.columns = np.ascontiguousarray(self.points.mT)
        self.weights = (included / included.sum(axis=1, keepdims=True)).astype(np.float32)[:, None]
        self.shrinkage = shrinkage
        self._moments = (self.columns * self.weights) @ self.points
        self._floor = 1e-4 * np.trace(self._moments, axis1=1, axis2=2) + np.float32(1e-12)

    def centres(self, memberships: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The groups' shares and means."""
        weighted = memberships * self.weights
        shares = weighted.sum(axis=2, keepdims=True) + np.float32(1e-9)
        return shares, weighted @ self.points / shares

    def covariances(self, shares: np.ndarray, means: np.ndarray) -> np.ndarray:
        """Fits x dimensions x dimensions: the covariance within the groups, shrunk."""
        within = self._moments - (means * shares).mT @ means
        size = within.shape[1]
        sphere = (self.shrinkage * np.trace(within, axis1=1, axis2=2) + self._floor) / size
        return (1 - self.shrinkage) * within + sphere[:, None, None] * np.eye(size, dtype=np.float32)

    def log_likelihoods(self, mixtures: Mixtures) -> np.ndarray:
        """Each fit's mean over the patients that it learns from, less a constant of the dimensions."""
        covariances = self.covariances(mixtures.shares, mixtures.means).astype(np.float64)
        slopes = mixtures.means @ np.linalg.inv(covariances)
        scores = (
            slopes @ self.columns + np.log(mixtures.shares) - 0.5 * (slopes * mixtures.means).sum(axis=2)[..., None]
        )
        common = np.trace(np.linalg.solve(covariances, self._moments), axis1=1, axis2=2) + slogdet(covariances)[1]
        return (logsumexp(scores, axis=1) * self.weights[:, 0]).sum(axis=1) - 0.5 * common

    def fit(self, memberships: np.ndarray, n_rounds: int) -> Mixtures:
        """The mixtures after so many rounds from these memberships."""
        for remaining in reversed(range(n_rounds)):
            shares, means = self.centres(memberships)
            mixtures = Mixtures(shares, means, means @ np.linalg.inv(self.covariances(shares, means)))
            if remaining:
                memberships = mixtures.memberships(self.columns)
        return mixtures
