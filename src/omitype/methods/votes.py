"""Many clusterings of one cohort, and what they say about a final one."""

from dataclasses import dataclass

import numpy as np

from omitype.methods.kmeans import kmeans
from omitype.methods.partitions import matching, one_hot
from omitype.preprocess import leading_eigenvectors


@dataclass(frozen=True)
class Votes:
    """Runs x patients x groups `memberships`, all zero where a run left the patient out, and a weight per run."""

    memberships: np.ndarray
    weights: np.ndarray

    def consensus(self) -> np.ndarray:
        """k-means on the votes, which equals kernel k-means on the co-association matrix without building it."""
        n_groups = self.memberships.shape[2]
        return np.unique(kmeans(self.coordinates(), n_groups, 0)[0], return_inverse=True)[1]

    def coordinates(self) -> np.ndarray:
        """Patients x the leading components of their weighted memberships, two for each group."""
        ballots = self.ballots()
        ballots -= ballots.mean(axis=0)
        count = 2 * self.memberships.shape[2]
        if len(ballots) >= ballots.shape[1]:
            return ballots @ leading_eigenvectors(ballots.T @ ballots, count)[1]
        squares, directions = leading_eigenvectors(ballots @ ballots.T, count)
        return directions * np.sqrt(np.maximum(squares, 0))

    def ballots(self) -> np.ndarray:
        """Patients x every group of every run, scaled so that inner products are weighted co-associations."""
        return np.hstack(list(self.memberships * np.sqrt(self.weights, dtype=np.float32)[:, None, None]))

    def matches(self, labels: np.ndarray) -> np.ndarray:
        """Runs x groups: the group of each run that stands for each group of `labels`."""
        runs = ((run.argmax(axis=1), run.any(axis=1)) for run in self.memberships)
        return np.array([matching(labels[voted], run[voted], self.memberships.shape[2]) for run, voted in runs])

    def aligned(self, labels: np.ndarray) -> "Votes":
        """Renumber each run's groups to agree best with `labels`."""
        return Votes(np.take_along_axis(self.memberships, self.matches(labels)[:, None], axis=2), self.weights)

    def merged(self, group_of: np.ndarray) -> "Votes":
        """The aligned votes for coarser groups; `group_of` gives the new number of each present one."""
        likeliest = np.where(self.memberships.any(axis=2), group_of[self.memberships.argmax(axis=2)], -1)
        return Votes(one_hot(likeliest, group_of.max() + 1), self.weights)

    def probabilities(self) -> np.ndarray:
        """Patients x groups: the weighted mean membership, of aligned votes."""
        total = np.tensordot(self.weights, self.memberships, axes=1).astype(np.float64)
        return total / total.sum(axis=1, keepdims=True)

    def jaccard(self, labels: np.ndarray) -> np.ndarray:
        """For each final group, its mean Jaccard index with the same group of the aligned runs."""
        n_groups = self.memberships.shape[2]
        voted = self.memberships.any(axis=2, keepdims=True)
        runs, final = one_hot(self.memberships.argmax(axis=2), n_groups) * voted, one_hot(labels, n_groups) * voted
        shared = (runs * final).sum(axis=1)
        return np.average(shared / np.maximum((runs + final).sum(axis=1) - shared, 1), axis=0, weights=self.weights)

    def coassociation(self, rows: np.ndarray) -> np.ndarray:
        """For each pair of these patients, the weighted share of their runs that put them together."""
        chosen = self.memberships[:, rows]
        voted = chosen.any(axis=2) * np.sqrt(self.weights)[:, None]
        together = np.hstack(list(one_hot(chosen.argmax(axis=2), chosen.shape[2]) * voted[..., None]))
        return together @ together.T / np.maximum(voted.T @ voted, 1e-12)
