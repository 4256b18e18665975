"""What makes a feature a marker of one subtype, whatever its kind of values."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from omitype.analysis.contrasts import MIN_PATIENTS, GroupStatistics, Moments, fisher_p, t_test
from omitype.analysis.omics import LabelledOmics
from omitype.analysis.permutation import ALPHA, fdr

MIN_LOG_DIFFERENCE = 0.1
MIN_BETA_DIFFERENCE = 0.05
_MIN_STANDARDISED_DIFFERENCE = 0.25
# Fewer are outliers, which the subtype may resemble without losing its markers.
_MIN_SHARE_OF_REST = 0.1


def marker_contrast(omics: LabelledOmics, index: int) -> pd.DataFrame:
    """A subtype against the rest in measured values; `significant` holds for its own markers only."""
    contrast = omics.statistics.against_rest(index)
    if index not in omics.markers:
        called = contrast["significant"].to_numpy() & is_sizeable(omics, contrast)
        omics.markers[index] = contrast[not_borrowed(omics.statistics, index, called)]
    return contrast.assign(significant=contrast.index.isin(omics.markers[index].index))


def markers_of(omics: LabelledOmics, index: int) -> pd.DataFrame:
    """The rows of `marker_contrast` that are significant."""
    if index not in omics.markers:
        marker_contrast(omics, index)
    return omics.markers[index]


def marker_counts(omics: LabelledOmics, index: int, calls: np.ndarray) -> pd.DataFrame:
    """A subtype's row of the table `marker_counts`."""
    counts = {"n_patients": omics.sizes[index], "n_up": np.sum(calls == "up"), "n_down": np.sum(calls == "down")}
    return pd.DataFrame([counts])


def not_borrowed(every: GroupStatistics, index: int, called: np.ndarray, *, binary: bool = False) -> np.ndarray:
    """Those of the `called` features whose contrast with the rest is not the doing of one other subtype.

    What one subtype lacks, every other has more of than "the rest". So where another subtype stands apart from the
    remaining patients, this one must differ from those patients too.
    """
    statistics, test = every.take(called), _fisher if binary else _t
    own, rest = statistics.group(index), statistics.rest(index)
    direction = np.sign(own.mean - rest.mean)
    kept = np.ones(len(direction), dtype=bool)
    for other in set(range(len(every.sizes))) - {index}:
        if rest.size - statistics.sizes[other] >= max(MIN_PATIENTS, _MIN_SHARE_OF_REST * rest.size):
            kept &= ~_is_borrowed(statistics, index, other, direction, test)
    result = called.copy()
    result[called] = kept
    return result


def _is_borrowed(
    statistics: GroupStatistics,
    index: int,
    other: int,
    direction: np.ndarray,
    test: Callable[[Moments, Moments], np.ndarray],
) -> np.ndarray:
    own, lender, remaining = statistics.group(index), statistics.group(other), statistics.rest(index, other)
    stands_apart = (direction * (remaining.mean - lender.mean) > 0) & (test(lender, remaining) < ALPHA)
    spread = np.sqrt(sum(side.squares / np.maximum(side.n - 1, 1) for side in (own, remaining)) / 2)
    is_large = direction * (own.mean - remaining.mean) > _MIN_STANDARDISED_DIFFERENCE * spread
    adjusted = fdr(np.where(stands_apart, test(own, remaining), np.nan))
    return stands_apart & ~(is_large & (adjusted < ALPHA))


def is_sizeable(omics: LabelledOmics, contrast: pd.DataFrame) -> np.ndarray:
    """Where the values have a known unit, a consistent difference can still be too small to mean anything."""
    difference = contrast["difference"].to_numpy()
    if omics.neutral_copy_number is not None:
        # A genome at rest has neither gained what others lost, nor lost what they gained.
        change = np.sign(difference) * (contrast["mean"].to_numpy() - omics.neutral_copy_number)
        return np.minimum(change, np.abs(difference)) >= MIN_LOG_DIFFERENCE
    if omics.scale.kind in ("counts", "logged"):
        return np.abs(difference) >= MIN_LOG_DIFFERENCE
    if omics.scale.kind == "beta":
        # Proportions that never come near 1, such as those of cell types, are held to their own range.
        return np.abs(difference) >= MIN_BETA_DIFFERENCE * omics.statistics.mean.max()
    return np.ones(len(difference), dtype=bool)


def _t(first: Moments, second: Moments) -> np.ndarray:
    return t_test(first, second)["p"].to_numpy()


def _fisher(first: Moments, second: Moments) -> np.ndarray:
    (hits, n), (other_hits, other_n) = (
        (np.rint(side.n * side.mean).astype(int), side.n.astype(int)) for side in (first, second)
    )
    return fisher_p(hits, n, hits + other_hits, n + other_n)
