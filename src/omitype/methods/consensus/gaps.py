"""Whether there is a gap between two groups of patients, or whether they shade into each other.

A curved continuum has two peaks along some direction, but it is straight and unbroken where it was cut. So between
groups that are bent, a gap must also show where they come closest.
"""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import bdtr

from omitype.preprocess import leading_eigenvectors

SIGNIFICANCE = 0.02
MIN_GROUP = 4
MIN_CONTACT = 20
N_FOLDS = 10
SHRINKAGE = 0.2
# How many times farther than usual the centre of a bent group lies from its nearest patients.
HOLLOW = 2.0
# Windows along the line on which the two groups' centres lie at 0 and 1.
VALLEY_CENTRES = np.array([0.35, 0.5, 0.65])
VALLEY_HALF_WIDTHS = np.array([0.1, 0.2, 0.3])
PEAK_HALF_WIDTHS = np.array([0.05, 0.1, 0.2, 0.3])


def gap_p(first: np.ndarray, second: np.ndarray) -> float:
    """The p-value of a valley in density between two patients x dimensions groups."""
    if min(len(first), len(second)) < MIN_GROUP:
        return 1.0
    whole = _valley_p(*_held_out_positions(first, second))
    if not (_is_hollow(first) or _is_hollow(second)):
        return whole
    return max(whole, _valley_p(*_held_out_positions(*_contact(first, second))))


def distance(first: np.ndarray, second: np.ndarray) -> float:
    """Between two groups, in their standard deviations. The halves of a flat continuum lie 3.5 apart."""
    if min(len(first), len(second)) < MIN_GROUP:
        return 0.0
    left, right = _held_out_positions(first, second)
    return float(2 * (right.mean() - left.mean()) / (left.std(ddof=1) + right.std(ddof=1) + 1e-9))


def _is_hollow(points: np.ndarray) -> bool:
    """Whether a group is, in its own main plane, far sparser at its centre than around its patients, as an arc is."""
    centred = points - points.mean(axis=0)
    plane = centred @ leading_eigenvectors(centred.T @ centred, 2)[1]
    distances = cdist(np.vstack([np.zeros(plane.shape[1]), plane]), plane)
    np.fill_diagonal(distances[1:], np.inf)
    reach = np.partition(distances, 2, axis=1)[:, 2]
    return bool(reach[0] > HOLLOW * np.median(reach[1:]))


def _contact(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The patients of each group who are nearest to the other, nearest first."""
    count = max(MIN_CONTACT, min(len(first), len(second)) // 2)
    distances = cdist(first, second)
    nearness = [np.partition(each, 2, axis=1)[:, :3].sum(axis=1) for each in (distances, distances.T)]
    return first[np.argsort(nearness[0], kind="stable")[:count]], second[np.argsort(nearness[1], kind="stable")[:count]]


def _held_out_positions(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's place on a discriminant fitted without them, since one fitted with them makes its own gap."""
    points = np.vstack([first, second]).astype(np.float64)
    is_second, folds = np.arange(len(points)) >= len(first), np.arange(len(points)) % N_FOLDS
    used = (folds != np.arange(N_FOLDS)[:, None])[:, None] * np.array([~is_second, is_second], dtype=float)
    sizes = used.sum(axis=2, keepdims=True)
    means = used @ points / sizes
    within = (points.T * used.sum(axis=1, keepdims=True)) @ points - (means * sizes).mT @ means
    spheres = SHRINKAGE * np.trace(within, axis1=1, axis2=2) / points.shape[1] + 1e-9
    covariances = (1 - SHRINKAGE) * within + spheres[:, None, None] * np.eye(points.shape[1])
    apart = means[:, 1] - means[:, 0]
    directions = np.linalg.solve(covariances, apart[..., None])[..., 0]
    directions /= np.maximum((apart * directions).sum(axis=1, keepdims=True), 1e-12)
    positions = ((points - means[folds, 0]) * directions[folds]).sum(axis=1)
    return positions[~is_second], positions[is_second]


def _valley_p(left: np.ndarray, right: np.ndarray) -> float:
    """With one peak, a window between two others is at least as dense as one of them. Binomial tests of that."""
    low, high = np.median(left), np.median(right)
    if high <= low:
        return 1.0
    positions = (np.concatenate([left, right]) - low) / (high - low)
    centres, valleys, peaks = np.ix_(VALLEY_CENTRES, VALLEY_HALF_WIDTHS, PEAK_HALF_WIDTHS)
    in_valley = (np.abs(positions - centres[..., None]) < valleys[..., None]).sum(axis=-1)
    sides = []
    for peak in (0, 1):
        in_peak = (np.abs(positions - peak) < peaks[..., None]).sum(axis=-1)
        p = bdtr(in_valley, in_valley + in_peak, valleys / (valleys + peaks))
        sides.append(np.where(np.abs(centres - peak) >= valleys + peaks - 1e-9, p, 1).min(axis=2))
    n_windows = VALLEY_CENTRES.size * VALLEY_HALF_WIDTHS.size
    return float(np.clip(n_windows * np.maximum(*sides).min(), 1e-300, 1))
