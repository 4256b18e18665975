"""How many subtypes there are, and whether there are any."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from omitype.core.parallel import map_tasks
from omitype.methods.factors import agreed_factors
from omitype.methods.kmeans import kmeans, subsample_kmeans
from omitype.methods.partitions import adjusted_rand, one_hot, subsamples
from omitype.methods.screening import informative_omics
from omitype.preprocess import Prepared
from omitype.subtyping.null import Continuum, normal_scores

MAX_K = 8
MIN_PATIENTS = 20
MIN_PATIENTS_PER_SUBTYPE = 8
MAX_PATIENTS = 2000
# In multiples of the median distance from the centre.
OUTLIER_RADIUS = 2.5
# The cohort must beat every null cohort, which gives p = 0.02.
N_NULLS = 49
# Stability costs ten more fits, and only its mean under the null is used.
N_RESAMPLED_NULLS = 5
# The cohort is measured several times, so that the choice of k does not hang on k-means' starts.
N_REPEATS = 5
N_SUBSAMPLES = 10
MAX_PATIENTS_IN_PAIRS = 200
MEASURES = ("separation", "stability", "ambiguous_pairs")
# Stability and ambiguous pairs range far wider than separation, and are noisier.
MEASURE_WEIGHTS = np.array([1, 0.05, -0.05])


@dataclass(frozen=True)
class Evidence:
    """The best k, and the test for discrete subtypes, which is None for a cohort too small to test."""

    k: int
    p: float | None = None
    supported: bool | None = None
    table: pd.DataFrame | None = None


def weigh_k(data: Prepared, seed: int = 0) -> Evidence:
    """Set the cohort's clusters at each k from 2 to 8 against those of cohorts without subtypes.

    The evidence concerns the data, so it is the same whichever method then assigns the patients.
    """
    if len(data) < MIN_PATIENTS:
        return Evidence(2)
    rng = np.random.default_rng(seed)
    data = _testable(data.subset(omics=informative_omics(data)))
    data = normal_scores(data.subset(rng.permutation(len(data))[:MAX_PATIENTS]))
    data = _without_outliers(data)
    candidates = range(2, min(MAX_K, len(data) // MIN_PATIENTS_PER_SUBTYPE) + 1)
    embedding = _embed(data)
    task = partial(_measure_cohort, embedding, Continuum.fit(embedding, data.present), candidates, seed)
    measured = np.array(map_tasks(task, range(N_REPEATS + N_NULLS), "Testing for subtypes", distribute=True))
    observed, nulls = measured[:N_REPEATS].mean(axis=0), measured[N_REPEATS:]
    null_mean, null_sd = np.nanmean(nulls, axis=0), np.nanstd(nulls, axis=0)

    # The cohort is standardised with its nulls, and each is judged by its best k, so the search over k is paid for.
    separation = measured[N_REPEATS - 1 :, :, 0]
    standardised = (separation - separation.mean(axis=0)) / np.maximum(separation.std(axis=0), 1e-9)
    p = float((standardised.max(axis=1) >= standardised[0].max()).mean())

    score = (observed - null_mean) @ MEASURE_WEIGHTS
    # Scores closer than chance variation are a tie, which the smaller k wins.
    best = int(np.argmax(score >= score.max() - null_sd[score.argmax(), 0]))
    table = pd.DataFrame({"k": candidates})
    for column, measure in enumerate(MEASURES):
        table[measure] = observed[:, column]
        table[f"{measure}_null"], table[f"{measure}_null_sd"] = null_mean[:, column], null_sd[:, column]
    table["score"], table["p"] = score, (separation >= separation[0]).mean(axis=0)
    table["rank"] = np.argsort(np.lexsort((-score, table.index != best))) + 1
    return Evidence(candidates[best], p, p <= 1 / (N_NULLS + 1), table)


def _testable(data: Prepared) -> Prepared:
    """Leave out mutations and calls if enough else remains: they are discrete even where the tumours are not."""
    graded = [name for name, view in data.views.items() if view.kind not in ("binary", "calls")]
    remaining = data.subset(omics=graded) if graded else data
    return remaining if len(remaining) >= MIN_PATIENTS else data


def _embed(data: Prepared) -> np.ndarray:
    # A mild weighting, since a small subtype lies on a weak factor.
    return agreed_factors(data).weighted(0.5)


def _without_outliers(data: Prepared) -> Prepared:
    """Leave out the farthest few patients, if they are far enough to count as a subtype each."""
    radii = np.linalg.norm(_embed(data), axis=1)
    bound = max(OUTLIER_RADIUS * np.median(radii), np.sort(radii)[-1 - max(2, len(data) // 100)])
    return data.subset(np.flatnonzero(radii <= bound))


def _measure_cohort(
    embedding: np.ndarray, continuum: Continuum, candidates: range, seed: int, number: int
) -> np.ndarray:
    """Candidates x measures, for the cohort itself (the first few numbers) or one of its nulls."""
    rng = np.random.default_rng([seed, number])
    points = embedding if number < N_REPEATS else continuum.draw(rng)
    measured = np.full((len(candidates), len(MEASURES)), np.nan)
    for row, k in zip(measured, candidates, strict=True):
        labels, centres = kmeans(points, k, rng, n_starts=10)
        row[0] = _separation(points, centres)
        if number < N_REPEATS + N_RESAMPLED_NULLS:
            runs = subsample_kmeans(points, k, subsamples(len(points), N_SUBSAMPLES, rng), rng)
            row[1] = np.mean([adjusted_rand(labels, run) for run in runs])
            row[2] = _ambiguous_pairs(runs[:, rng.permutation(len(points))[:MAX_PATIENTS_IN_PAIRS]], k)
    return measured


def _separation(points: np.ndarray, centres: np.ndarray) -> float:
    """The mean silhouette, with distances to centres standing in for distances to groups."""
    distances = np.sort(cdist(points, centres), axis=1)
    return float(np.mean(1 - (distances[:, 0] + 1e-9) / (distances[:, 1] + 1e-9)))


def _ambiguous_pairs(runs: np.ndarray, k: int) -> float:
    """The share of pairs that are together in more than a tenth of the runs, and apart in more than a tenth."""
    groups = np.hstack(list(one_hot(runs, k)))
    together = groups @ groups.T
    return float(np.mean((10 * together > len(runs)) & (10 * together < 9 * len(runs))))
