"""Features chosen by their link with given labels, where the omics' leading axes do not hold those labels."""

import numpy as np
import pandas as pd

from omitype.model.discriminant import N_FOLDS, choose_shrinkage, discriminants, stratified_folds
from omitype.model.features import MAX_FACTORS, PATIENTS_PER_FACTOR
from omitype.model.omics import MIN_GROUP, subtype_contrasts
from omitype.preprocess import Preparation, View

PER_CLASS = (100, 25, 8)
# In standard errors. More features are kept unless fewer are clearly better, since they survive another platform.
MARGIN = 2


def telling_features(preparation: Preparation, labels: pd.Series, seed: int) -> dict[str, list[str]]:
    """For each omics that classifies clearly better by its strongest markers than by all features, those markers."""
    chosen = {}
    for name, view in preparation.data.views.items():
        own = labels.reindex(preparation.data.samples[view.rows])
        codes = pd.factorize(own.where(own.map(own.value_counts()) >= N_FOLDS + MIN_GROUP), sort=True)[0]
        if codes.max() > 0 and (count := _best_count(view, codes, np.random.default_rng(seed))):
            positions = _markers(view.matrix, codes, count)
            chosen[name] = list(preparation.preprocessor.features[name][positions])
    return chosen


def _best_count(view: View, codes: np.ndarray, rng: np.random.Generator) -> int | None:
    """The number of markers for each class, by cross-validation in which they are chosen without the patient."""
    rows, k = np.flatnonzero(codes >= 0), codes.max() + 1
    labels, folds = codes[rows], stratified_folds(codes[rows], rng)
    counts = [count for count in PER_CLASS if 2 * count * k <= view.matrix.shape[1]]
    hits = {count: np.zeros(len(rows), dtype=bool) for count in (0, *counts)}
    scores = view.axes.scores[rows, : min(MAX_FACTORS, len(rows) // PATIENTS_PER_FACTOR)].astype(float)
    shrinkage = choose_shrinkage(scores, labels, k, folds)
    for fold in range(N_FOLDS):
        held, seen = folds == fold, codes.copy()
        seen[rows[held]] = -1
        ranked = _ranked(view.matrix, seen)
        for count in hits:
            points = view.matrix[np.ix_(rows, np.unique(ranked[:, :count]))] if count else scores
            points = points - points[~held].mean(axis=0)
            if count:  # In effect the nearest centroid, since markers chosen in these patients flatter any finer rule.
                centres = np.array([points[~held & (labels == label)].mean(axis=0) for label in range(k)])
                weights, intercepts = centres.T, -0.5 * np.square(centres).sum(axis=1)
            else:
                weights, intercepts = discriminants(points[~held], labels[~held], k, [shrinkage])[0]
            hits[count][held] = (points[held] @ weights + intercepts).argmax(axis=1) == labels[held]
    best = 0
    for count in counts:
        gained, lost = (hits[count] & ~hits[best]).sum(), (hits[best] & ~hits[count]).sum()
        if gained - lost > MARGIN * np.sqrt(gained + lost):
            best = count
    return best or None


def _ranked(matrix: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.argsort(-np.abs(subtype_contrasts(matrix, codes, codes.max() + 1)), axis=1, kind="stable")


def _markers(matrix: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
    return np.unique(_ranked(matrix, codes)[:, :count])
