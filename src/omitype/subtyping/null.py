"""Cohorts like the real one, but without subtypes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from omitype.preprocess import Prepared, View

MAX_FEATURES = 1500
# A feature whose middle half spans fewer standard deviations is mostly ties, whose ranks would be noise. At most
# half of the features are left out for that.
MIN_QUARTILE_RANGE = 0.3
# The exponential's skewness: the most that a distribution with one peak and light tails (log-concave) can have.
MAX_SKEWNESS = 2.0


def normal_scores(data: Prepared) -> Prepared:
    """Give each feature a normal distribution, so that skewed features alone cannot look like subtypes."""
    views = {}
    for name, view in data.views.items():
        columns = slice(None, None, -(-view.matrix.shape[1] // MAX_FEATURES))
        matrix = view.matrix[:, columns]
        if view.kind not in ("binary", "calls"):
            ordered, size = np.sort(matrix, axis=0), len(matrix)
            spans = ordered[3 * size // 4] - ordered[size // 4]
            graded = view.values[:, columns][:, spans >= min(MIN_QUARTILE_RANGE, np.median(spans))]
            # Average ranks are whole or half numbers, so one small table serves every feature.
            score_of = ndtri((np.arange(2, 2 * size + 1) / 2 - 0.5) / size).astype(np.float32)
            matrix = score_of[(2 * rankdata(graded, axis=0)).astype(int) - 2]
        views[name] = View(view.kind, view.rows, matrix, matrix, view.weight)
    return Prepared(data.samples, views)


@dataclass(frozen=True)
class Continuum:
    """A cloud with one peak, and with the covariance and skewness of the patients' factor scores.

    The factors are linear in the omics, so keeping their covariance is keeping that within and between omics.
    It is kept exactly, and separately for each pattern of missing omics.
    """

    sources: np.ndarray
    mixing: np.ndarray
    pattern_of: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray, present: np.ndarray) -> "Continuum":
        """Find uncorrelated directions that hold as much of the skewness as possible."""
        centred = (scores - scores.mean(axis=0)).astype(np.float64)
        white = _orthogonal_part(centred) * np.sqrt(len(scores))
        sources = white
        for _ in range(40):
            squares = np.square(sources)
            sources = white @ _orthogonal_part(white.T @ squares * (squares * sources).mean(axis=0))
        pattern_of = np.unique(present, axis=0, return_inverse=True)[1].ravel()
        return cls(sources, sources.T @ centred / len(scores), pattern_of)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """Factor scores of one null cohort: a gamma variable of the observed skewness along each direction."""
        skewness = (self.sources**3).mean(axis=0)
        shape = 4 / np.clip(np.abs(skewness), 0.01, MAX_SKEWNESS) ** 2
        drawn = rng.gamma(shape, size=self.sources.shape) / np.copysign(np.sqrt(shape), skewness)
        for pattern in range(self.pattern_of.max() + 1):
            rows = self.pattern_of == pattern
            mean = self.sources[rows].mean(axis=0)
            _, lengths, directions = np.linalg.svd(self.sources[rows] - mean, full_matrices=False)
            fresh = (drawn[rows] - drawn[rows].mean(axis=0)) @ directions.T * (lengths > 1e-6)
            drawn[rows] = mean + _orthogonal_part(fresh) * lengths @ directions
        return (drawn @ self.mixing).astype(np.float32)


def _orthogonal_part(matrix: np.ndarray) -> np.ndarray:
    """The nearest matrix with orthonormal columns."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right
