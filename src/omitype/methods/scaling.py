"""The scales on which methods take an omics' features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from omitype.preprocess import View

Scaling = Callable[[View], np.ndarray]


@dataclass(frozen=True)
class MinMax:
    """Each feature from 0 to 1 over the training cohort."""

    low: np.ndarray
    span: np.ndarray

    @classmethod
    def fit(cls, view: View) -> Self:
        """Learn each feature's range."""
        low, high = view.values.min(axis=0), view.values.max(axis=0)
        return cls(low, np.where(high > low, high - low, 1))

    def __call__(self, view: View) -> np.ndarray:
        scaled = view.values - self.low
        return np.divide(scaled, self.span, out=scaled)


def unit_length(view: View) -> np.ndarray:
    """Each patient's vector at length 1."""
    lengths = np.sqrt(np.einsum("ij,ij->i", view.values, view.values))
    return view.values / np.maximum(lengths, 1e-12)[:, None]


def standardised(view: View) -> np.ndarray:
    """The features as preprocessing leaves them."""
    return view.matrix


def standardised_patients(features: np.ndarray) -> np.ndarray:
    """Each patient's row at mean 0 and variance 1, so at the length of the root of its width. A flat row becomes 0."""
    centred = features - features.mean(axis=1, keepdims=True, dtype=np.float64).astype(features.dtype)
    deviations = np.sqrt(np.einsum("ij,ij->i", centred, centred) / features.shape[1])
    return np.divide(centred, np.maximum(deviations, 1e-12)[:, None], out=centred)
