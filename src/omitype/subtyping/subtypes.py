"""What fitting hands to analysis: who is in which subtype, and the evidence for it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from omitype.core.notices import Notice

if TYPE_CHECKING:  # The command line reads PATIENT_FILES before it loads any numerical library.
    import pandas as pd


@dataclass(frozen=True)
class Subtyping:
    """A labelling of patients. Labels from another tool have only `subtypes`, with only its first column.

    A field's metadata says where it is saved: a `file` beside summary.json, for a table indexed by `sample`, or a
    `key` of summary.json. Saving, opening and later reports follow from that, and older results get its default.

    Attributes
    ----------
    subtypes
        Indexed by `sample`: `subtype` (S1, S2, ... by falling size), `confidence`, `p_S1`, `p_S2`, ...,
        and `omics` (the names of those present, joined by commas).
    embedding
        Patients x dimensions, indexed by `sample`: the representation that was clustered.
    supported
        Whether the null test found evidence of discrete subtypes; None if it was not run.
    null_p
        That test's p-value.
    tables
        Tidy tables with a plain index, any of which may be absent:

        - `k_evidence`: `k`; `stability`, `ambiguous_pairs` and `separation`, each with `<measure>_null`
          (mean) and `<measure>_null_sd`; `score`, `p`, `rank` (1 is best), `chosen`.
        - `k_splits`: `k`, `parent` (a group at k - 1), `child` (a group at k), `n_patients`.
        - `subtype_stability`: `subtype`, `n_patients`, `stability` (mean Jaccard index), `mean_confidence`.
        - `consensus_matrix`: `sample`, then one column per sample, for at most 300 patients in subtype order.
        - `omics_contribution`: `omics`, `n_patients`, `contribution` (sums to 1), `shared`, `specific`.
        - `missingness`: `omics`, `n_missing`, `cramers_v`, `p`, `flagged`.
        - `training`: `method`, `stage`, `step`, `term`, `loss`.
        - `attention`: `sample`, then DILCR's weight for each omics.
        - `preprocessing`: `omics`, `kind`, `transform` (words), `n_patients`, `n_features_read`,
          `n_constant`, `n_mostly_missing`, `n_sex_linked`, `n_less_variable`, `n_features_used`, `n_imputed`.
    """

    subtypes: pd.DataFrame = field(metadata={"file": "subtypes.tsv"})
    embedding: pd.DataFrame | None = None
    supported: bool | None = field(default=None, metadata={"key": "subtypes_supported"})
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    null_p: float | None = field(default=None, metadata={"key": "null_p"})
    k_chosen_automatically: bool = field(default=False, metadata={"key": "k_chosen_automatically"})


# By field.
PATIENT_FILES = {each.name: each.metadata["file"] for each in fields(Subtyping) if "file" in each.metadata}
SUMMARY_KEYS = {each.name: each.metadata["key"] for each in fields(Subtyping) if "key" in each.metadata}
