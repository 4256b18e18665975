"""Factors that the omics share: ridge-regularised generalised CCA on each view's principal axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from omitype.preprocess import Prepared, View, leading_eigenvectors

N_FACTORS = 12
RIDGE = 0.05
# Covariance within an omics, or between unlinked ones, counts this much against 1 between linked omics.
UNLINKED_WEIGHT = 0.3
# An axis of a mutation table is often one gene, whose two values would pass for two subtypes.
MUTATION_WEIGHT = 0.2
# Two omics are linked when their covariance lies this many standard deviations above chance.
LINK_Z = 4.0


@dataclass(frozen=True)
class Factors:
    """Patients x factors `scores` of unit variance, and how strongly the omics agree on each factor."""

    scores: np.ndarray
    strengths: np.ndarray

    def weighted(self, power: float) -> np.ndarray:
        """The scores, each scaled by its relative strength to this power."""
        return self.scores * (self.strengths / self.strengths[0]) ** power


def noise_edge(view: View) -> float:
    """The share of variance that the first axis would take if the features were independent (Marchenko-Pastur)."""
    return (len(view.rows) ** -0.5 + len(view.axes.loadings) ** -0.5) ** 2


def whitening(view: View, ridge: float, denoise: bool = True) -> np.ndarray:
    """What gives a view's axes the variance s / (s + ridge * largest s): strong axes count alike, weak ones fade.

    With `denoise`, the s above the line is first reduced by the variance that noise alone would give an axis, and
    mutations are discounted.
    """
    shares = view.axes.variances / view.weight
    noise = max(1 - shares[: n_factors(len(view.rows))].sum(), 0) * noise_edge(view) if denoise else 0
    # With nearly as many axes as patients, fully whitened views would agree on anything.
    penalty = max(ridge, (10 / len(view.rows)) ** 2) * shares[0]
    wanted = view.weight * np.maximum(shares - noise, 0.01 * shares) / (shares + penalty)
    if denoise and view.kind == "binary":
        wanted *= MUTATION_WEIGHT
    return np.sqrt(wanted / view.axes.variances).astype(np.float32)


def whitened_blocks(data: Prepared, ridge: float, denoise: bool = True) -> list[np.ndarray]:
    """Each view's scores for all patients, after `whitening`."""
    views = data.views.values()
    return [scores * whitening(view, ridge, denoise) for scores, view in zip(data.padded_scores(), views, strict=True)]


def agreed_factors(data: Prepared, ridge: float = RIDGE) -> Factors:
    """Factors ranked by how far the omics agree on them, or by variance where no two omics are linked."""
    blocks = whitened_blocks(data, ridge)
    weights = np.where(links(blocks, data.present), 1, UNLINKED_WEIGHT)
    return shared_factors(blocks, data.present, weights, n_factors(len(data)))


def n_factors(n_patients: int, most: int = N_FACTORS) -> int:
    """With few patients for each factor, any grouping would look well separated."""
    return int(np.clip(n_patients // 4, 2, most))


def links(blocks: Sequence[np.ndarray], present: np.ndarray) -> np.ndarray:
    """Views x views: whether two views covary more than they would with their patients shuffled."""
    linked = np.zeros((len(blocks), len(blocks)), dtype=bool)
    for first, second in combinations(range(len(blocks)), 2):
        both = present[:, first] & present[:, second]
        if (freedom := int(both.sum()) - 1) < 3:
            continue
        left, right = (blocks[view][both] - blocks[view][both].mean(axis=0) for view in (first, second))
        totals = [float(np.square(block).sum()) for block in (left, right)]
        # The mean and variance of the statistic when one view's patients are rotated at random.
        unevenness = [
            max(float(np.square(block.T @ block).sum()) - total**2 / freedom, 0)
            for block, total in zip((left, right), totals, strict=True)
        ]
        spread = np.sqrt(2 * unevenness[0] * unevenness[1] / ((freedom - 1) * (freedom + 2)))
        excess = np.square(left.T @ right).sum() - totals[0] * totals[1] / freedom
        linked[first, second] = linked[second, first] = excess > LINK_Z * spread
    return linked


def shared_factors(blocks: Sequence[np.ndarray], present: np.ndarray, weights: np.ndarray, count: int) -> Factors:
    """The leading eigenvectors of the blocks' joint covariance, with each pair of views weighted.

    A patient's score sums over the omics that they have, scaled to the variance which that set of omics gives. So
    no omics is filled in, and no pattern of missing omics lies nearer the centre than another.

    Parameters
    ----------
    blocks, present
        From `whitened_blocks` and `Prepared.present`.
    weights
        Views x views. All ones give generalised CCA; a smaller diagonal discounts what only one view has.
    """
    view_of = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    joined, has = np.hstack(blocks), present.astype(np.float32)
    n_pairs = np.maximum(has.T @ has, 1)
    # Pairs of views that share few patients weigh less, since their covariance is less sure.
    divisor = np.full_like(n_pairs, np.triu(n_pairs, 1).max(initial=1))
    np.fill_diagonal(divisor, np.diag(n_pairs))
    scaling = (weights / divisor).astype(np.float32)[np.ix_(view_of, view_of)]
    strengths, directions = leading_eigenvectors(joined.T @ joined * scaling, count)
    real = strengths > 1e-4 * strengths[0]
    parts = np.stack([block @ directions[view_of == view][:, real] for view, block in enumerate(blocks)]).T
    covariances = parts.transpose(0, 2, 1) @ parts / n_pairs
    variances = ((has @ covariances) * has).sum(axis=2)
    # An omics that says almost nothing about a factor leaves its patients at the mean, unamplified.
    scores = (parts.sum(axis=2) / np.sqrt(np.maximum(variances, 0.01 * variances.max(axis=1, keepdims=True)))).T
    return Factors(np.ascontiguousarray(scores - scores.mean(axis=0)), strengths[real])
