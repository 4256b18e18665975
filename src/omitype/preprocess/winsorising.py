"""Moments that one outlier cannot set."""

import numpy as np

from omitype.preprocess.scale import column_means

ROUNDS = 2


def winsorised_moments(values: np.ndarray, clip: float) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, with values pulled in to `clip` standard deviations (0 for none).

    Missing values are skipped. A constant column gets a standard deviation of 1.
    """
    centre = column_means(values)
    deviations = values - centre
    spread = np.sqrt(column_means(np.square(deviations)))
    for _ in range(ROUNDS if clip else 0):
        np.clip(deviations, -clip * spread, clip * spread, out=deviations)
        shift = column_means(deviations)
        deviations -= shift
        centre += shift
        spread = np.sqrt(column_means(np.square(deviations)))
    # A covariate can explain a feature entirely; what is left is rounding, and must not be scaled up.
    return centre, np.where(spread > 1e-5 * np.abs(centre), spread, 1).astype(np.float32)
