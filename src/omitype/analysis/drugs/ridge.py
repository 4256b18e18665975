"""Ridge regression of many drugs on the same cell lines, each with its own gaps."""

from typing import NamedTuple

import numpy as np


class Ridge(NamedTuple):
    """A model for each drug. A prediction is `intercept` plus the kernel with the lines times `weights`.

    Attributes
    ----------
    weights, held_out
        Lines x drugs. `held_out` is each line's prediction by a model that never saw it, and NaN at a gap.
    noise
        Contrasts x drugs: the standard error that noise in the responses gives each contrast of predictions.
    """

    weights: np.ndarray
    intercept: np.ndarray
    held_out: np.ndarray
    noise: np.ndarray


def fit_ridge(kernel: np.ndarray, responses: np.ndarray, contrasts: np.ndarray, penalty: float) -> Ridge:
    """Fit every drug, and leave out each line in turn, from one inverse.

    `kernel` is lines x lines, `responses` lines x drugs, and `contrasts` lines x contrasts: the kernel of the lines
    with each difference between new samples. A drug's gaps are taken out of the inverse by a Schur complement.
    """
    inverse = np.linalg.inv(kernel + penalty * np.eye(len(kernel)))
    sums = inverse.sum(axis=0)
    inverse -= np.outer(sums, sums) / sums.sum()  # The intercept is not penalised.
    gaps = np.isnan(responses)
    weights, spread = inverse @ np.nan_to_num(responses), inverse @ contrasts
    errors, noise = np.full(responses.shape, np.nan), np.empty((contrasts.shape[1], responses.shape[1]))
    alike: dict[bytes, list[int]] = {}
    for drug, column in enumerate(gaps.T):
        alike.setdefault(column.tobytes(), []).append(drug)
    for drugs in alike.values():
        gap = gaps[:, drugs[0]]
        absent = inverse[gap]
        correction = np.linalg.solve(absent[:, gap], absent[:, ~gap])
        own = weights[np.ix_(~gap, drugs)] - correction.T @ weights[np.ix_(gap, drugs)]
        weights[np.ix_(~gap, drugs)] = own
        left_out = own / (inverse.diagonal()[~gap] - np.einsum("ij,ij->j", absent[:, ~gap], correction))[:, None]
        errors[np.ix_(~gap, drugs)] = left_out
        noise[:, drugs] = np.outer(
            np.linalg.norm(spread[~gap] - correction.T @ spread[gap], axis=0), left_out.std(axis=0)
        )
    weights[gaps] = 0
    intercept = np.nanmean(responses - kernel @ weights, axis=0)
    return Ridge(weights, intercept, responses - errors, noise)
