"""How much a profile in one omics and a profile in another look like one patient's."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from omitype.preprocess import View

MIN_PAIRS = 20
N_FOLDS = 5
# In patients' worth of an axis of average variance, so that it matters only in small cohorts.
RIDGE = 10
# Pairs that agree less than this are left out of the second fit, lest mix-ups blur it.
TEACHING = 1.0
# Strangers reach this agreement about once in forty.
BEYOND_STRANGERS = 2.0
MIN_LINKED_SHARE = 0.15
MIN_SPREAD = 0.05
# A pair is suspect when it agrees this many spreads less than a typical one.
SUSPECT = 2.5


@dataclass(frozen=True)
class Pairing:
    """Two omics in one space. Agreement is a cosine there, in standard deviations above that of two strangers.

    Attributes
    ----------
    first, second
        A unit vector for each patient of the cohort, or NaN without that omics.
    own
        Each patient's agreement between their two profiles, from a fit without them, or NaN.
    typical, spread
        The centre and spread of that agreement among the pairs that belong together.
    """

    first: np.ndarray
    second: np.ndarray
    own: np.ndarray
    stranger_mean: float
    stranger_sd: float
    typical: float
    spread: float

    def shortfall(self, agreement: np.ndarray) -> np.ndarray:
        """By how many spreads an agreement is below that of a typical true pair."""
        return (self.typical - agreement) / self.spread

    def standardised(self, cosines: np.ndarray) -> np.ndarray:
        return (cosines - self.stranger_mean) / self.stranger_sd

    def agreement(self, of_first: int, of_second: int) -> float:
        """Between one patient's first omics and another's second, or NaN if either is missing."""
        if of_first == of_second:
            return float(self.own[of_first])
        return float(self.standardised(self.first[of_first] @ self.second[of_second]))

    def swapped(self) -> "Pairing":
        return replace(self, first=self.second, second=self.first)


def pair_up(first: View, second: View, n_patients: int) -> Pairing | None:
    """Learn what two omics share, or return None if they share too little or too few patients."""
    both, at_first, at_second = np.intersect1d(first.rows, second.rows, assume_unique=True, return_indices=True)
    if len(both) < MIN_PAIRS:
        return None
    x, y = (view.axes.scores[at].astype(float) for view, at in ((first, at_first), (second, at_second)))
    # A whole table that slipped by one row leaves no true pair to learn from, except among neighbours.
    slip = max((0, 1, -1), key=lambda rows: np.linalg.norm((x - x.mean(axis=0)).T @ np.roll(y, rows, axis=0)))
    y = np.roll(y, slip, axis=0)
    folds = np.argsort(np.argsort(x[:, 0], kind="stable")) % N_FOLDS
    agreement, *_ = _held_out(x, y, folds, np.ones(len(x), dtype=bool))
    teaching = agreement > TEACHING
    if np.mean(agreement > BEYOND_STRANGERS) < MIN_LINKED_SHARE or teaching.sum() < MIN_PAIRS:
        return None
    agreement, mean, sd = _held_out(x, y, folds, teaching)
    typical = float(np.median(agreement[teaching]))
    spread = max(1.4826 * float(np.median(np.abs(agreement[teaching] - typical))), MIN_SPREAD)
    teaching = agreement > max(TEACHING, typical - SUSPECT * spread)
    if teaching.sum() < MIN_PAIRS:
        return None
    placed = []
    for view, (centre, directions) in zip((first, second), _shared_space(x[teaching], y[teaching]), strict=True):
        placed.append(np.full((n_patients, directions.shape[1]), np.nan, dtype=np.float32))
        placed[-1][view.rows] = _unit((view.axes.scores - centre) @ directions)
    own = (np.einsum("ij,ij->i", *placed) - mean) / sd
    if not slip:
        own[both] = agreement
    return Pairing(placed[0], placed[1], own, mean, sd, typical, spread)


def _held_out(x: np.ndarray, y: np.ndarray, folds: np.ndarray, teaching: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Each pair's agreement in a space learnt without it, and the mean and SD of strangers' cosines."""
    own, total, squares, count = np.empty(len(x)), 0.0, 0.0, 0
    for fold in range(N_FOLDS):
        held = folds == fold
        learning = teaching & ~held
        spaces = _shared_space(x[learning], y[learning])
        u, v = (_unit((z[held] - centre) @ directions) for z, (centre, directions) in zip((x, y), spaces, strict=True))
        own[held] = np.einsum("ij,ij->i", u, v)
        # Sums over all pairs of patients, without forming them.
        total += u.sum(axis=0) @ v.sum(axis=0) - own[held].sum()
        squares += np.sum((u.T @ u) * (v.T @ v)) - np.square(own[held]).sum()
        count += len(u) * (len(u) - 1)
    mean = total / count
    sd = np.sqrt(max(squares / count - mean**2, 1e-12))
    return (own - mean) / sd, float(mean), float(sd)


def _shared_space(x: np.ndarray, y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each side's centre and its ridge canonical directions, weighted by their squared correlations."""
    centres = x.mean(axis=0), y.mean(axis=0)
    x, y = x - centres[0], y - centres[1]
    white_x, white_y = _whitening(x), _whitening(y)
    left, correlations, right = np.linalg.svd(white_x.T @ (x.T @ y) @ white_y, full_matrices=False)
    weights = correlations**2
    return [(centres[0], white_x @ left * weights), (centres[1], white_y @ right.T * weights)]


def _whitening(centred: np.ndarray) -> np.ndarray:
    products, identity = centred.T @ centred, np.eye(centred.shape[1])
    ridge = RIDGE * products.diagonal().mean() / len(centred) + 1e-12
    return solve_triangular(np.linalg.cholesky(products + ridge * identity), identity, lower=True).T


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
