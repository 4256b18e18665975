"""Run every analysis on one set of subtypes."""

import logging
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches

import pandas as pd

from omitype.analysis.agreement.summary import compare_with_truth
from omitype.analysis.association import compare_clinical
from omitype.analysis.findings import Findings
from omitype.analysis.markers import find_markers
from omitype.analysis.omics import labelled_omics
from omitype.analysis.overview.summary import describe_cohort
from omitype.analysis.pathways import find_pathways
from omitype.analysis.structure.summary import describe_structure, joint_embedding
from omitype.analysis.survival import compare_survival
from omitype.clinical.cells import tidy
from omitype.clinical.variables import Clinical
from omitype.cohort import Cohort
from omitype.core.errors import InputError, OmitypeError, import_extra
from omitype.core.labels import as_groups, restricted
from omitype.core.notices import Notice, examples
from omitype.core.progress import track
from omitype.preprocess import ViewOptions
from omitype.subtyping.subtypes import Subtyping

MAX_SUBTYPES = 50
_SMALL_SUBTYPE = 5

logger = logging.getLogger(__name__)


def characterise(
    cohort: Cohort,
    subtyping: Subtyping,
    clinical: Clinical | None,
    *,
    truth: str | None = None,
    gene_sets: Mapping[str, Mapping[str, Sequence[str]]] | None = None,
    options: Mapping[str, ViewOptions] | None = None,
    covariates: Sequence[str] = (),
    umap: bool = False,
    seed: int = 0,
) -> Findings:
    """Describe subtypes by their structure, survival, clinical variables, markers and pathways.

    Parameters
    ----------
    subtyping
        Its labels may be any text, and need not cover every patient.
    clinical
        From `omitype.clinical.interpret`.
    truth
        A column of `cohort.clinical` with known subtypes to compare with.
    gene_sets
        Collections to test beside the bundled ones: by collection name, then by set name, the genes.
    options
        By omics: the preprocessing options that the fit used.
    covariates
        The clinical columns that the fit regressed out.
    umap
        Add a UMAP to the embedding, which needs the `umap` extra.

    Returns
    -------
    Findings
        The tables of docs/reference/tables.md, apart from the fit's own. A part that lacks its input is in
        `skipped`; one that breaks is in `failed`, and the others still run.
    """
    groups, notices = _usable_labels(cohort, subtyping.subtypes["subtype"])
    known = None if truth is None else known_subtypes(cohort, truth)
    if umap:
        import_extra("umap", "umap", "UMAP")
    omics = labelled_omics(cohort, groups, options)

    def structure() -> Findings:
        if subtyping.embedding is not None:
            return describe_structure(groups, subtyping.embedding, umap=umap, seed=seed)
        space = Notice(
            "Maps and silhouettes use each omics' leading principal axes, as the labels came without a space."
        )
        return Findings(notices=(space,)) | describe_structure(
            groups, joint_embedding(cohort, options), umap=umap, seed=seed
        )

    def agreement() -> Findings:
        if known is None:
            return Findings(skipped={"agreement": "Name a clinical column of known subtypes with --truth."})
        return compare_with_truth(groups, known)

    parts: dict[str, Callable[[], Findings]] = {
        "structure": structure,
        "survival": lambda: compare_survival(groups, clinical, seed),
        "clinical": lambda: compare_clinical(groups, clinical, seed, omics, covariates),
        "agreement": agreement,
        "markers": lambda: find_markers(omics, clinical, seed=seed),
        "pathways": lambda: find_pathways(omics, gene_sets),
    }
    findings = Findings(notices=notices) | describe_cohort(cohort, groups)
    for name in track(parts, "Describing the subtypes"):
        findings |= guarded(name, parts[name])
    return findings


def known_subtypes(cohort: Cohort, column: str) -> pd.Series:
    """The clinical column that `--truth` names. Call it before a long fit, to fail early."""
    if cohort.clinical is None:
        raise InputError(f"--truth names '{column}', but there is no clinical table. Give one with --clinical.")
    if column not in cohort.clinical:
        near = get_close_matches(column, list(cohort.clinical.columns), cutoff=0.4) or cohort.clinical.columns
        raise InputError(f"--truth: the clinical table has no column '{column}'. It has {examples(near, 6)}.")
    known = tidy(cohort.clinical[column])
    if known.nunique() > MAX_SUBTYPES:
        raise InputError(
            f"--truth: '{column}' has {known.nunique()} different values, and at most {MAX_SUBTYPES} classes can be "
            "compared. Name a column of subtypes."
        )
    return known


def _usable_labels(cohort: Cohort, labels: pd.Series) -> tuple[pd.Series, tuple[Notice, ...]]:
    given = as_groups(labels)
    if given.index.has_duplicates:
        repeated = given.index[given.index.duplicated()].unique()
        raise InputError(f"Sample {examples(repeated)} has more than one subtype. Keep one row for each patient.")
    groups = restricted(given, cohort.samples)
    if groups.empty:
        raise InputError(
            f"No patient with omics has a subtype: the labels are for {examples(labels.index)} where the omics have "
            f"{examples(cohort.samples)}. Use the same sample IDs."
        )
    sizes = groups.value_counts(sort=False)
    if len(sizes) > MAX_SUBTYPES:
        raise InputError(
            f"The labels have {len(sizes)} different values ({examples(sizes.index)}), and at most {MAX_SUBTYPES} "
            "subtypes can be described. Check that the column holds subtypes."
        )
    notices = []
    if unlabelled := len(cohort.samples) - len(groups):
        notices.append(
            Notice(f"The analyses leave out {unlabelled} of {len(cohort.samples)} patients for lack of a subtype.")
        )
    if unmeasured := len(given) - len(groups):
        notices.append(
            Notice(f"The analyses leave out {unmeasured} of {len(given)} labelled patients for lack of omics.")
        )
    if len(sizes) == 1:
        notices.append(Notice("Every patient has the same subtype, so there is nothing to compare.", "caution"))
    elif len(small := sizes.index[sizes < _SMALL_SUBTYPE]):
        message = f"Fewer than {_SMALL_SUBTYPE} patients are in {examples(small, 10)}: too few to describe reliably."
        notices.append(Notice(message, "caution"))
    return groups, tuple(notices)


def guarded(name: str, part: Callable[[], Findings]) -> Findings:
    """A part's findings, or why it was skipped or failed."""
    try:
        return part()
    except OmitypeError as error:
        return Findings(skipped={name: str(error)})
    except Exception as error:
        logger.debug("The %s analysis failed", name, exc_info=True)
        return Findings(failed={name: f"{type(error).__name__}: {error}"})
