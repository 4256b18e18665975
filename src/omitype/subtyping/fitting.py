"""From omics tables to subtypes with their evidence. Nothing here sees the clinical table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from omitype.cohort import Cohort
from omitype.core.notices import Notice
from omitype.methods.base import Method
from omitype.methods.registry import DEFAULT_METHOD, create
from omitype.methods.screening import is_linked
from omitype.preprocess import Missing, Preparation, Prepared, ViewOptions, prepare
from omitype.subtyping.evidence import MIN_PATIENTS, Evidence, weigh_k
from omitype.subtyping.mismatches import find_mismatches, mismatch_notices
from omitype.subtyping.omics import contribution_table, missingness_table, require_comparable
from omitype.subtyping.resample import resampled_votes
from omitype.subtyping.subtypes import Subtyping
from omitype.subtyping.tables import consensus_table, splits_table, stability_table, subtypes_table

MIN_SUBTYPE_SIZE = 5
MIN_STABILITY = 0.6


@dataclass(frozen=True)
class Fit:
    """Subtypes, with the fitted estimator and the preprocessing behind them."""

    subtyping: Subtyping
    estimator: Method
    preparation: Preparation
    k: int


def find_subtypes(
    views: Mapping[str, pd.DataFrame],
    *,
    method: str = DEFAULT_METHOD,
    k: int | None = None,
    seed: int = 0,
    preset: str = "fast",
    device: str = "auto",
    parameters: Mapping[str, Any] | None = None,
    view_options: Mapping[str, Mapping[str, Any]] | None = None,
    missing: Missing = "mask",
    covariates: pd.DataFrame | None = None,
) -> Fit:
    """Preprocess, choose k if it is None, cluster, resample, and test whether the subtypes are discrete."""
    estimator = create(method, 2 if k is None else k, seed, preset, device, **(parameters or {}))
    preparation = prepare_for(estimator, views, view_options, missing, covariates)
    data = preparation.data
    data.axes_only()

    evidence = weigh_k(data, seed)
    automatic = k is None and evidence.p is not None
    k = evidence.k if k is None else k
    labels = estimator.set_params(n_clusters=k).fit(data).labels_
    votes = resampled_votes(estimator, data, seed)
    subtypes = subtypes_table(data, labels, votes)
    confidence = subtypes["confidence"].to_numpy()
    clustered = list(getattr(estimator, "omics_used_", data.views))
    tables = {
        "preprocessing": preparation.table.assign(clustered=preparation.table["omics"].isin(clustered)),
        "subtype_stability": stability_table(labels, confidence, votes),
        "consensus_matrix": consensus_table(data.samples, labels, confidence, votes),
        "omics_contribution": contribution_table(data, labels, seed),
        "missingness": missingness_table(data, labels),
        "sample_mismatches": find_mismatches(data),
    }
    if evidence.table is not None:
        tables["k_evidence"] = evidence.table.assign(chosen=evidence.table["k"] == k)
        tables["k_splits"] = splits_table(estimator.embedding_, labels, evidence.table["k"].max(), seed)
    notices = (*preparation.notices, *_notices(estimator, data, evidence, tables))
    tables = {name: table for name, table in (tables | estimator.tables()).items() if len(table)}
    embedding = pd.DataFrame(estimator.embedding_, index=data.samples)
    subtyping = Subtyping(subtypes, embedding, evidence.supported, tables, notices, evidence.p, automatic)
    return Fit(subtyping, estimator, preparation, k)


def prepare_for(
    estimator: Method | None,
    views: Mapping[str, pd.DataFrame],
    view_options: Mapping[str, Mapping[str, Any]] | None = None,
    missing: Missing = "mask",
    covariates: pd.DataFrame | None = None,
    default: ViewOptions | None = None,
) -> Preparation:
    """Preprocess the omics for an estimator, or refuse them. `check`, `fit` and `compare` all do it here.

    Without an estimator, no method's limits are checked, and the preprocessing starts from `default`.
    """
    cohort, default = Cohort(views), default or ViewOptions()
    if estimator is not None:
        estimator.check_size(len(cohort.samples), len(cohort.views))
        default = estimator.view_options()
    options = {name: replace(default, **changes) for name, changes in (view_options or {}).items()}
    preparation = prepare(cohort, options, default=default, missing=missing, covariates=covariates)
    require_comparable(preparation.data)
    if estimator is not None:  # Preprocessing may have left out patients and omics.
        estimator.check_size(len(preparation.data), len(preparation.data.views))
    return preparation


def _notices(
    estimator: Method, data: Prepared, evidence: Evidence, tables: Mapping[str, pd.DataFrame]
) -> Iterator[Notice]:
    if evidence.table is None:
        yield Notice(
            f"{len(data)} patients are too few to choose the number of subtypes or to test whether there are any; "
            f"that takes {MIN_PATIENTS}. Treat the {estimator.n_clusters} groups as a description only.",
            "caution",
        )
    elif evidence.supported:
        first, *others = evidence.table.sort_values("rank")["k"].head(3)
        runners_up = f", ahead of {' and '.join(map(str, others))}" if others else ""
        yield Notice(f"The evidence favours k = {first}{runners_up}.")
    yield from mismatch_notices(tables["sample_mismatches"])
    for (name, view), linked in zip(data.views.items(), is_linked(data), strict=True):
        if name not in getattr(estimator, "omics_used_", data.views):
            yield Notice(f"{name} cannot be told from noise, and was not used to find the subtypes.", "caution")
        # Sparse mutations, and any omics in a handful of patients, often show no link by chance.
        elif not linked and len(data.views) > 1 and view.kind != "binary" and len(view.rows) >= MIN_PATIENTS:
            yield Notice(
                f"{name} shares no more with the other omics than chance would give. Check that its sample IDs are "
                "not mixed up.",
                "caution",
            )
    for row in tables["missingness"].query("flagged").itertuples():
        yield Notice(
            f"The subtypes follow who has {row.omics} (Cramér's V = {row.cramers_v:.2f}), so they may reflect what "
            "was measured rather than biology. Compare with --missing complete.",
            "caution",
        )
    for row in tables["subtype_stability"].itertuples():
        if row.n_patients < MIN_SUBTYPE_SIZE:
            yield Notice(f"{row.subtype} has only {row.n_patients} of the patients; they may be outliers.", "caution")
        elif row.stability < MIN_STABILITY:
            yield Notice(f"{row.subtype} is unstable under resampling (Jaccard index {row.stability:.2f}).", "caution")
