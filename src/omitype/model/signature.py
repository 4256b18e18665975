"""A few dozen features and a sum that gives their subtypes, for use without omitype."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omitype.cohort import Cohort
from omitype.core import genes
from omitype.core.errors import InputError
from omitype.core.labels import subtype_order
from omitype.core.notices import examples
from omitype.model.discriminant import N_FOLDS, choose_shrinkage, discriminants, stratified_folds
from omitype.model.omics import MIN_GROUP, is_discrete, subtype_contrasts
from omitype.model.training import clustered_patients
from omitype.preprocess import Preparation
from omitype.preprocess.scale import column_means
from omitype.preprocess.winsorising import winsorised_moments
from omitype.subtyping.subtypes import Subtyping

SIZE = 50
N_CANDIDATES = 500
CLIP = 3
# A feature's own noise counts for this much more than it is, which favours strong markers over clever contrasts.
SELECTION_RIDGE = 1.0
EXPRESSION_NAME = re.compile(r"(?<!mi)(?<!micro)rna|expr|transcript", re.IGNORECASE)


@dataclass(frozen=True)
class _Signature:
    positions: np.ndarray
    relative: bool
    mean: np.ndarray
    sd: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray

    def call(self, values: np.ndarray) -> np.ndarray:
        chosen = _relative(values[:, self.positions]) if self.relative else values[:, self.positions]
        return (_z_scores(chosen, self.mean, self.sd) @ self.weights + self.intercepts).argmax(axis=1)


def find_signature(
    cohort: Cohort, preparation: Preparation, subtyping: Subtyping, omics: str | None = None, seed: int = 0
) -> dict[str, pd.DataFrame]:
    """Choose about 50 features of one omics that tell the subtypes apart.

    Parameters
    ----------
    omics
        By default gene expression, else the omics with most genes among its features, else the widest.

    Returns
    -------
    dict
        `signature`: `omics`, `feature`, `gene`, `transform`, `mean`, `sd` and a `weight_` for each subtype, with
        the intercepts in a last row. A patient's z is (transformed value - mean) / sd, kept within -3 and 3, and
        0 if missing; the subtype is that with the highest intercept plus sum of weight times z.
        `signature_agreement`: `subtype` (then "all"), `n_patients`, and the `agreement` of that recipe with the
        fit when features and weights are chosen without the patient.
    """
    transforms = preparation.preprocessor.transforms
    name = omics or max(transforms, key=lambda name: _preference(name, preparation))
    if name not in transforms:
        raise InputError(f"No signature can be made of '{name}'. The omics are {examples(transforms, 10)}.")
    table, features = clustered_patients(cohort.views[name], subtyping.subtypes.index), transforms[name].features
    called = subtyping.subtypes["subtype"].reindex(table.index)
    subtypes = [subtype for subtype in subtype_order(called) if (called == subtype).sum() >= MIN_GROUP]
    if len(subtypes) < 2:
        raise InputError(f"A signature needs two subtypes with {MIN_GROUP} or more patients who have {name}.")
    rng, labels = np.random.default_rng(seed), pd.Index(subtypes).get_indexer(pd.Index(called))
    rows = np.flatnonzero(labels >= 0)
    values, labels = table.to_numpy()[np.ix_(rows, table.columns.get_indexer(features))], labels[rows]
    counts = transforms[name].scale.kind == "counts"
    if counts:
        values = np.log2(1 + np.maximum(values, 0))
    relative = len(transforms[name].scale.depth_reference) > 0

    folds, hits = stratified_folds(labels, rng), np.zeros(len(labels), dtype=bool)
    for fold in range(N_FOLDS):
        held = folds == fold
        hits[held] = _fit(values[~held], labels[~held], relative, rng).call(values[held]) == labels[held]
    groups = [*((subtype, labels == label) for label, subtype in enumerate(subtypes)), ("all", labels >= 0)]
    agreement = [(subtype, int(members.sum()), hits[members].mean()) for subtype, members in groups]

    signature = _fit(values, labels, relative, rng)
    recipe = ("log2(1 + x)" if counts else "x") + (", less the patient's mean over these features" if relative else "")
    columns = {
        "omics": name,
        "feature": [*features[signature.positions], "(intercept)"],
        "gene": [*genes.symbols(features)[signature.positions], None],
        "transform": [*[recipe] * len(signature.positions), None],
        "mean": [*signature.mean, np.nan],
        "sd": [*signature.sd, np.nan],
    }
    weights = np.vstack([signature.weights, signature.intercepts])
    return {
        "signature": pd.DataFrame(
            columns | {f"weight_{subtype}": weights[:, place] for place, subtype in enumerate(subtypes)}
        ),
        "signature_agreement": pd.DataFrame(agreement, columns=["subtype", "n_patients", "agreement"]),
    }


def _preference(name: str, preparation: Preparation) -> tuple[bool, bool, int, int]:
    transform = preparation.preprocessor.transforms[name]
    n_genes = len(genes.symbols(transform.features).dropna())
    return not is_discrete(transform), bool(EXPRESSION_NAME.search(name)), n_genes, len(transform.features)


def _fit(values: np.ndarray, labels: np.ndarray, relative: bool, rng: np.random.Generator) -> _Signature:
    k = labels.max() + 1
    everything = _relative(values) if relative else values
    positions = _select(_z_scores(everything, *winsorised_moments(everything, CLIP)), labels, k)
    chosen = _relative(values[:, positions]) if relative else values[:, positions]
    mean, sd = winsorised_moments(chosen, CLIP)
    points = _z_scores(chosen, mean, sd).astype(float)
    shrinkage = choose_shrinkage(points, labels, k, stratified_folds(labels, rng))
    weights, intercepts = discriminants(points, labels, k, [shrinkage])[0]
    return _Signature(positions, relative, mean, sd, weights, intercepts - points.mean(axis=0) @ weights)


def _select(z: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Forward selection among the strongest markers: each step adds most to a ridge regression of the subtypes."""
    strength = np.abs(subtype_contrasts(z, labels, k))
    candidates = np.unique(np.argsort(-strength, axis=1, kind="stable")[:, : max(SIZE, N_CANDIDATES // k)])
    points = z[:, candidates] - z[:, candidates].mean(axis=0, dtype=float)
    members = labels[:, None] == np.arange(k)
    covariance = points.T @ points / len(z) + SELECTION_RIDGE * np.eye(len(candidates))
    explained = points.T @ (members / members.mean(axis=0) ** 0.25) / len(z)
    chosen: list[int] = []
    for _ in range(min(SIZE, len(candidates))):
        gain = np.square(explained).sum(axis=1) / np.maximum(np.diag(covariance), 1e-9)
        gain[chosen] = -1
        chosen.append(best := int(gain.argmax()))
        slopes = covariance[:, best] / covariance[best, best]
        explained -= np.outer(slopes, explained[best])
        covariance -= np.outer(slopes, covariance[best])
    return candidates[chosen]


def _relative(values: np.ndarray) -> np.ndarray:
    """Less each patient's mean, which removes sequencing depth."""
    return values - column_means(values.T)[:, None]


def _z_scores(values: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.clip((values - mean) / sd, -CLIP, CLIP))
