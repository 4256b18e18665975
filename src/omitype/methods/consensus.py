"""The default method: a weighted vote of linear and deep members over seeds and subsamples."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np
import pandas as pd
from scipy.special import ndtr

from omitype.core.errors import InputError
from omitype.core.parallel import map_tasks
from omitype.methods.base import Method, Seed
from omitype.methods.description import Description, in_words
from omitype.methods.factors import N_FACTORS, agreed_factors
from omitype.methods.kmeans import kmeans, subsample_kmeans
from omitype.methods.mixture import fit_mixtures
from omitype.methods.partitions import by_falling_size, one_hot, subsamples
from omitype.methods.registry import create
from omitype.methods.screening import informative_omics
from omitype.methods.votes import Votes
from omitype.preprocess import Prepared, leading_eigenvectors

# Each is a ridge, and the power of a factor's strength that scales it. High powers keep to the few factors on
# which the omics agree most; low ones let a small subtype on a weak factor through.
LINEAR_MEMBERS = {"strong": [(0.02, 2.5), (0.05, 2.0), (0.1, 2.0)], "broad": [(0.05, 1.0), (0.05, 0.5)]}
DEEP_MEMBERS = ("mocss", "dilcr")
RUNS_PER_LINEAR_EMBEDDING = 10
NETWORKS_PER_MEMBER = 2
RUNS_PER_NETWORK = 5
SHRINKAGE = 0.75
MIN_GROUP_SIZE = 10
# How far apart the two halves of a cut continuum lie, in standard deviations within them.
CONTINUUM_DISTANCE = 3.0


class Consensus(Method):
    """Cluster several embeddings on many subsamples, and let the runs vote.

    Parameters
    ----------
    members
        Any of "strong" and "broad" (linear factors that the omics agree on), "mocss" and "dilcr".
    device
        Where the deep members train: "auto", "cpu" or "cuda".

    Attributes
    ----------
    probabilities_
        Patients x clusters: the weighted share of the votes.
    omics_used_
        The omics that were not set aside as noise.
    runs_
        For each run, its `member` and its `weight` in the vote.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        members: Sequence[str] = (*LINEAR_MEMBERS, *DEEP_MEMBERS),
        device: str = "auto",
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.members = members
        self.device = device
        self.random_state = random_state

    def check_size(self, n_patients: int, n_views: int) -> None:
        """Also refuse unknown members and an absent device."""
        super().check_size(n_patients, n_views)
        known = (*LINEAR_MEMBERS, *DEEP_MEMBERS)
        if not self.members or not set(self.members) <= set(known):
            raise InputError(f"members must be a list drawn from {', '.join(known)}, not {self.members!r}.")
        if self.n_clusters >= (in_subsample := 4 * n_patients // 5):
            raise InputError(
                f"k = {self.n_clusters} subtypes cannot be found in subsamples of {in_subsample} of the {n_patients} "
                "patients. Choose a smaller k."
            )
        for name in set(self.members) & set(DEEP_MEMBERS):
            create(name, self.n_clusters, device=self.device).check_size(n_patients, n_views)

    def describe(self) -> Description:
        """Only the members that vote are named and cited."""
        deep = [name for name in DEEP_MEMBERS if name in self.members]
        ways = [f"by {name.upper()}" for name in deep]
        if set(self.members) & set(LINEAR_MEMBERS):
            ways.insert(0, "by regularised canonical correlation analysis of the omics at several settings")
        return Description(
            f"Patients were embedded {in_words(ways)}. Gaussian mixtures with a shared covariance were fitted to 80% "
            "subsamples of each embedding, weighted by how well their two closest groups were separated, and combined "
            "by k-means on their memberships.",
            "Each patient was embedded from the omics that they have.",
            tuple(source for name in deep for source in create(name, self.n_clusters).describe().citations),
        )

    @property
    def probabilities_(self) -> np.ndarray:
        return self.votes().probabilities()[self._order]

    def votes(self) -> Votes:
        """The runs behind the result, for the patients in sorted order, numbered like `labels_`."""
        return self._votes

    def tables(self) -> dict[str, pd.DataFrame]:
        """The deep members' diagnostics."""
        return self._tables

    def _fit(self, data: Prepared) -> tuple[np.ndarray, np.ndarray]:
        data = data.axes_only()
        self.omics_used_ = informative_omics(data)
        data = data.subset(omics=self.omics_used_)
        seed = int(np.random.SeedSequence(self.seed_).generate_state(1)[0])
        # The deep members take longest, so they start first.
        names = [name for name in (*DEEP_MEMBERS, *LINEAR_MEMBERS) if name in self.members]
        task = partial(_member_runs, data, self.n_clusters, self.device, seed)
        runs, tables = zip(*map_tasks(task, names, "Clustering", distribute=True), strict=True)
        self._tables = {
            name: pd.concat([own[name] for own in tables if name in own], ignore_index=True)
            for name in sorted(set().union(*tables))
        }
        factors = agreed_factors(data)
        memberships = np.concatenate(runs)
        votes = Votes(memberships, np.array([_weight(factors.scores, run) for run in memberships]))
        members = np.repeat(names, [len(own) for own in runs])
        self.runs_ = pd.DataFrame({"member": members, "weight": votes.weights / votes.weights.sum()})
        labels = elect(votes, seed)
        labels = np.unique(labels, return_inverse=True)[1]
        self._votes = votes.aligned(by_falling_size(labels)[labels])
        return labels, factors.weighted(1)


def _member_runs(
    data: Prepared, n_clusters: int, device: str, seed: int, name: str
) -> tuple[np.ndarray, dict[str, pd.DataFrame]]:
    """One member's runs x patients x groups memberships, and its diagnostics."""
    rng = np.random.default_rng([seed, *name.encode()])
    tables: dict[str, pd.DataFrame] = {}
    if name in LINEAR_MEMBERS:
        embeddings = [agreed_factors(data, ridge).weighted(power) for ridge, power in LINEAR_MEMBERS[name]]
        n_runs = RUNS_PER_LINEAR_EMBEDDING
    else:
        from omitype.methods.deep.ensemble.estimator import EnsembleMethod, embed_members

        network = cast(EnsembleMethod, create(name, n_clusters, seed, device=device))
        subsets = [np.flatnonzero(rows) for rows in subsamples(len(data), NETWORKS_PER_MEMBER, rng)]
        codes, tables = embed_members(network, data, subsets)
        components = [_leading_components(code, N_FACTORS) for code in codes]
        # As with the factors, stretching the leading components makes the groups more stable.
        embeddings, n_runs = [scores * scores.std(axis=0) for scores in components], RUNS_PER_NETWORK
    runs = []
    for embedding in embeddings:
        included = subsamples(len(data), n_runs, rng)
        starts = subsample_kmeans(embedding, n_clusters, included, rng)
        runs.append(fit_mixtures(embedding, starts, n_clusters, SHRINKAGE, included))
    return np.concatenate(runs), tables


def _weight(scores: np.ndarray, run: np.ndarray) -> float:
    """One over the overlap of the run's two closest groups, measured on the same factors for every run.

    Cuts through a continuum all overlap about equally. A run that found real gaps outweighs them many times.
    """
    groups = one_hot(run.argmax(axis=1), run.shape[1]).astype(np.float64)
    sizes = groups.sum(axis=0)
    if not sizes.all():
        return 1e-6
    means = groups.T @ scores / sizes[:, None]
    within = (scores.T @ scores - (means.T * sizes) @ means) / len(scores)
    products = means @ np.linalg.solve(within + 1e-3 * np.eye(len(within)), means.T)
    squared = np.diag(products)[:, None] + np.diag(products) - 2 * products
    closest = np.sqrt(max(squared[np.triu_indices(len(sizes), 1)].min(), 0))
    # A few outliers are far from everyone, but that is no gap between subtypes.
    if sizes.min() < min(MIN_GROUP_SIZE, len(scores) / (3 * len(sizes))):
        closest = min(closest, CONTINUUM_DISTANCE)
    return float(1 / (ndtr(-closest / 2) + 1e-3))


def elect(votes: Votes, seed: int) -> np.ndarray:
    """k-means on the votes, which equals kernel k-means on the co-association matrix without building it."""
    n_clusters = votes.memberships.shape[2]
    ballots = np.hstack(list(votes.memberships * np.sqrt(votes.weights, dtype=np.float32)[:, None, None]))
    labels = kmeans(_leading_components(ballots, 2 * n_clusters), n_clusters, seed)[0]
    # Move to the most probable group, so that subtype and probabilities agree, unless a group would dwindle
    # to a few outliers.
    least = np.minimum(np.bincount(labels, minlength=n_clusters), MIN_GROUP_SIZE // 2)
    for _ in range(10):
        likeliest = votes.aligned(labels).probabilities().argmax(axis=1)
        if np.array_equal(likeliest, labels) or (np.bincount(likeliest, minlength=n_clusters) < least).any():
            break
        labels = likeliest
    return labels


def _leading_components(points: np.ndarray, count: int) -> np.ndarray:
    centred = points - points.mean(axis=0)
    return centred @ leading_eigenvectors(centred.T @ centred, count)[1]
