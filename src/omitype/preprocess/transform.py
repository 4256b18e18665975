"""The fitted preprocessing of one omics. It holds summaries only, and treats each patient alone."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from omitype.core import genes
from omitype.core.notices import Notice
from omitype.preprocess.covariates import without_tiny_batches
from omitype.preprocess.options import Missing, ViewOptions
from omitype.preprocess.panels import off_panel
from omitype.preprocess.scale import Scale, column_means, top_features
from omitype.preprocess.winsorising import winsorised_moments

# In these omics the whole X chromosome differs by sex; in expression only a few of its genes do.
DNA_LEVEL_NAME = re.compile(
    r"meth|cn[av]|copy|gistic|(?<!c)dna|cgh|(?:450|850|27)k|(?<![a-z])(?:cn|epic|hm27|hm450)(?![a-z])", re.IGNORECASE
)
# A patient further than this many typical distances from the centre is pulled in to it.
MAX_PATIENT_DISTANCE = 2.0


@dataclass(frozen=True)
class ViewTransform:
    """From a table as read to standardised features. Arrays have one entry, or column, per feature.

    Attributes
    ----------
    fill
        What replaces a missing value, on the analysis scale.
    term_means, slopes
        The regression on depth (first row) and the covariates' design.
    centre, spread
        Mean and standard deviation after winsorising. Mutations and copy-number calls share one spread, so
        that rare events are not inflated.
    """

    scale: Scale
    features: pd.Index
    fill: np.ndarray
    term_means: np.ndarray
    slopes: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    clip: float

    def values(self, table: pd.DataFrame, design: np.ndarray) -> np.ndarray:
        """The kept features on the analysis scale, less depth and covariates. Absent ones are NaN."""
        depth = self.scale.depth(table)
        positions = table.columns.get_indexer(self.features)
        values = np.ascontiguousarray(table.to_numpy(dtype=np.float32)[:, positions])
        values[:, positions < 0] = np.nan
        values = self.scale.apply(values, depth)
        _subtract_effects(values, np.column_stack([depth, design]) - self.term_means, self.slopes)
        return values

    def standardise(self, values: np.ndarray) -> np.ndarray:
        """Fill, centre, scale and clip the output of `values`."""
        scores = values - self.centre
        gaps = np.isnan(scores)
        if gaps.any():
            np.copyto(scores, self.fill - self.centre, where=gaps)
        scores /= self.spread
        if self.clip:
            if self.scale.kind not in ("binary", "calls"):
                np.clip(scores, -self.clip, self.clip, out=scores)
            pull_in_outliers(scores, self.clip)
        return scores


def pull_in_outliers(scores: np.ndarray, clip: float) -> None:
    """Bring far patients nearer the centre, in place. The features' mean variance must be 1."""
    distance = np.sqrt(np.einsum("ij,ij->i", scores, scores) / scores.shape[1])
    # Among a handful of features a large distance is ordinary.
    limit = MAX_PATIENT_DISTANCE + clip / np.sqrt(scores.shape[1])
    far = distance > limit
    scores[far] *= (limit / distance[far])[:, None]


def select_features(
    name: str, table: pd.DataFrame, scale: Scale, options: ViewOptions, notices: list[Notice]
) -> tuple[np.ndarray, dict[str, int]]:
    """Positions of the features to keep, in order of name, and how many each rule dropped."""
    variance = np.empty(table.shape[1], dtype=np.float32)
    missing_share = np.zeros(table.shape[1])
    for columns, block in scale.blocks(table):
        deviations = block - column_means(block)
        gaps = np.isnan(deviations)
        if gaps.any():
            missing_share[columns] = gaps.mean(axis=0)
            deviations[gaps] = 0
        variance[columns] = np.square(deviations, out=deviations).mean(axis=0)
    values = table.to_numpy()
    rules = {
        "n_mostly_missing": missing_share > options.max_missing,
        "n_constant": ~(np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)) | (variance == 0),
        "n_sex_linked": np.zeros(table.shape[1], dtype=bool),
    }
    # Mutations of X-linked genes such as ATRX or KDM6A define subtypes, and do not tell the sexes apart.
    counts_mutations = scale.kind == "calls" and not (values < 0).any() and (values > 0).mean() < 0.25
    if (
        options.drop_sex_linked
        and scale.kind != "binary"
        and not (counts_mutations and not DNA_LEVEL_NAME.search(name))
    ):
        whole_x = scale.kind in ("beta", "calls") or bool(DNA_LEVEL_NAME.search(name))
        rules["n_sex_linked"] = genes.sex_linked(table.columns, whole_x=whole_x)
    if options.max_missing < 1 and (unsequenced := off_panel(name, table, scale.kind, notices)).any():
        rules = {"n_off_panel": unsequenced} | rules
    if options.features is not None:
        rules = {"n_not_listed": ~table.columns.isin(options.features)} | rules
    usable = np.ones(table.shape[1], dtype=bool)
    dropped = {}
    for rule, applies in rules.items():
        dropped[rule] = int((usable & applies).sum())
        usable &= ~applies
    kept = top_features(table.columns, variance, usable, options.max_features)
    return kept, dropped | {"n_less_variable": int(usable.sum()) - len(kept)}


def fit_transform(
    table: pd.DataFrame, scale: Scale, kept: np.ndarray, design: np.ndarray, clip: float, missing: Missing
) -> tuple[ViewTransform, np.ndarray]:
    """Fit the transform of the kept features, and return it with its `values` for these patients."""
    depth = scale.depth(table)
    values = scale.apply(np.ascontiguousarray(table.to_numpy()[:, kept]), depth)
    terms = np.column_stack([depth, without_tiny_batches(design)])
    term_means = column_means(terms)
    slopes = _slopes(np.nan_to_num(terms - term_means), values)
    _subtract_effects(values, np.column_stack([depth, design]) - term_means, slopes)
    discrete = scale.kind in ("binary", "calls")
    centre, spread = winsorised_moments(values, 0 if discrete else clip)
    if discrete:
        spread = np.full_like(spread, np.sqrt(np.mean(spread**2)))
    fill = _fill_values(values, centre, missing)
    return ViewTransform(scale, table.columns[kept], fill, term_means, slopes, centre, spread, clip), values


def _slopes(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    slopes = np.zeros((terms.shape[1], values.shape[1]), dtype=np.float32)
    if not terms.any():
        return slopes
    deviations = values - column_means(values)
    deviations[np.isnan(deviations)] = 0
    slopes[0] = _solver(terms)[0] @ deviations
    # Depth moves a log value one for one at most. A steeper slope is biology that depth happens to follow.
    np.clip(slopes[0], -1, 1, out=slopes[0])
    if terms.shape[1] > 1:
        solver = _solver(terms[:, 1:])
        slopes[1:] = solver @ deviations - np.outer(solver @ terms[:, 0], slopes[0])
    return slopes


def _solver(terms: np.ndarray) -> np.ndarray:
    """The least-squares operator; a full set of indicators is collinear, hence the pseudo-inverse."""
    norms = np.linalg.norm(terms, axis=0)
    norms[norms == 0] = 1
    return np.linalg.pinv(terms / norms, rtol=1e-4) / norms[:, None]


def _subtract_effects(values: np.ndarray, terms: np.ndarray, slopes: np.ndarray) -> None:
    # Term by term, not one matrix product, whose rounding would depend on the number of patients.
    for term, slope in zip(np.nan_to_num(terms).T, slopes, strict=True):
        if slope.any():
            values -= term[:, None] * slope


def _fill_values(values: np.ndarray, centre: np.ndarray, missing: Missing) -> np.ndarray:
    fill: Any = centre
    if missing == "median":
        fill = np.nanmedian(values, axis=0)
    elif missing == "zero":
        fill = np.zeros_like(centre)
    elif missing == "mode":
        from scipy.stats import mode

        fill = mode(values, axis=0, nan_policy="omit").mode
    return np.asarray(fill, dtype=np.float32)
