"""How much tighter subtypes are than the slices that the same rule cuts from a continuum."""

from typing import NamedTuple

import numpy as np

N_CONTINUA = 50
MAX_PATIENTS = 5000
_TINY = 1e-9


class Tightness(NamedTuple):
    """By subtype, the share of the variance of its margin that lies within the called subtypes.

    `continuum` is the same share in Gaussian cohorts of that size, mean and covariance, and `error` is the
    standard deviation of its logarithm among them.
    """

    within: np.ndarray
    continuum: np.ndarray
    error: np.ndarray

    def separation(self, information: np.ndarray | float = 1.0) -> np.ndarray:
        """The log ratio of the two shares: 0 in a continuum. Or what is left of it with less `information`."""
        return np.log(self.continuum / (1 - information * (1 - self.within)))


def tightness(margins: np.ndarray) -> Tightness:
    """From the rule's output, patients x subtypes."""
    margins = margins[:: 1 + (len(margins) - 1) // MAX_PATIENTS]
    mean, rng = margins.mean(axis=0), np.random.default_rng(0)
    # The symmetric root is the same whichever way the eigenvectors point.
    variances, axes = np.linalg.eigh(np.cov(margins.T))
    root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
    continua = np.log([_within(mean + rng.normal(size=margins.shape) @ root) for _ in range(N_CONTINUA)])
    return Tightness(_within(margins), np.exp(continua.mean(axis=0)), continua.std(axis=0))


def _within(margins: np.ndarray) -> np.ndarray:
    called = margins.argmax(axis=1)
    members = called == np.arange(margins.shape[1])[:, None]
    leads = margins - margins.mean(axis=1, keepdims=True)
    centres = members @ leads / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return ((leads - centres[called]).var(axis=0) + _TINY) / (leads.var(axis=0) + _TINY)
