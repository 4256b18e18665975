"""What fitting hands to analysis: who is in which subtype, and the evidence for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal

from omitype.core.notices import Notice

if TYPE_CHECKING:  # The command line reads PATIENT_FILES before it loads any numerical library.
    import pandas as pd

Structure = Literal["separated", "graded", "none"]
_CONTINUUM = "The groups may be cuts through a continuum."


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
    levels
        Indexed by `sample`: the group at `k2`, `k3`, ... Each level is nested in the one before.
    structure, verdict
        The grade of these subtypes, and the same in a sentence or two; None if they were not judged.
    supported
        Whether `structure` is "separated". A result of version 0.1 has this alone, from its own test.
    null_p
        The p-value of the clearest gap between the subtypes.
    selection
        Sentences on how the patients, omics and features were chosen from the input; None if all were taken.
    fingerprints
        By omics, a digest of the values that were fitted.
    revisions
        The changes by hand, in order: `action`, the subtypes `from` and `to`, and a `text` for the report.
    as_fitted
        `k` and `k_chosen_automatically` before any revision.
    colours
        By subtype, once a revision or a fit's palette has made the names no guide to them.
    tables
        The fit's tidy tables, which docs/reference/tables.md lists. Any may be absent.
    """

    subtypes: pd.DataFrame = field(metadata={"file": "subtypes.tsv"})
    embedding: pd.DataFrame | None = None
    supported: bool | None = field(default=None, metadata={"key": "subtypes_supported"})
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    null_p: float | None = field(default=None, metadata={"key": "null_p"})
    k_chosen_automatically: bool = field(default=False, metadata={"key": "k_chosen_automatically"})
    levels: pd.DataFrame | None = field(default=None, metadata={"file": "levels.tsv"})
    structure: Structure | None = field(default=None, metadata={"key": "structure"})
    verdict: str | None = field(default=None, metadata={"key": "verdict"})
    selection: list[str] | None = field(default=None, metadata={"key": "selection"})
    fingerprints: dict[str, str] | None = field(default=None, metadata={"key": "fingerprints"})
    revisions: list[dict[str, Any]] | None = field(default=None, metadata={"key": "revisions"})
    as_fitted: dict[str, Any] | None = field(default=None, metadata={"key": "as_fitted"})
    colours: dict[str, str] | None = field(default=None, metadata={"key": "colours"})


# By field.
PATIENT_FILES = {each.name: each.metadata["file"] for each in fields(Subtyping) if "file" in each.metadata}
SUMMARY_KEYS = {each.name: each.metadata["key"] for each in fields(Subtyping) if "key" in each.metadata}


def is_regrouped(revisions: Iterable[Mapping[str, Any]] | None) -> bool:
    """Whether these changes by hand went beyond names."""
    return any(step["action"] != "rename" for step in revisions or ())


def lacks_evidence(summary: Mapping[str, Any]) -> bool:
    """Whether a result must lead with "No evidence of subtypes". Graded subtypes are no such case."""
    return summary.get("subtypes_supported") is False and summary.get("structure") != "graded"


def no_evidence(summary: Mapping[str, Any]) -> tuple[str, str]:
    """The headline of such a result, and its reason. It speaks of the cohort only if the default had its way."""
    searched = summary.get("k_chosen_automatically") and summary.get("method") in (None, "consensus")
    if is_regrouped(summary.get("revisions")):
        return "No evidence for some of the revised subtypes", summary.get("verdict") or _CONTINUUM
    scope = "" if searched or not summary.get("k") else f" at k = {summary['k']}"
    return f"No evidence of subtypes{scope}", summary.get("verdict") or _CONTINUUM
