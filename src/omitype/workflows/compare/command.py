"""The work of `omitype compare`: settle the patients and k, then have every entrant fitted and scored."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import pandas as pd

from omitype.cohort import Cohort
from omitype.core.errors import InputError
from omitype.core.notices import Notice
from omitype.core.parallel import workers
from omitype.core.progress import show_progress, step
from omitype.methods.registry import DEFAULT_METHOD, METHODS, entry
from omitype.preprocess import Missing, Preparation, Prepared, ViewOptions, prepare
from omitype.results.result import Result
from omitype.results.summary import summarise
from omitype.subtyping.evidence import weigh_k
from omitype.subtyping.omics import require_comparable
from omitype.workflows.compare.entrants import fit_all, method_entrants, omics_entrants
from omitype.workflows.compare.scores import score_tables
from omitype.workflows.settings import Settings, load_settings
from omitype.workflows.study import Source, Study, load_study

# Below this, too few patients have every omics for a comparison among them alone to mean anything.
MIN_COMPLETE_PATIENTS = 30
PICKING_CAUTION = Notice(
    "Picking a method by its survival p-value invalidates that p-value. If survival guides your choice, report "
    "survival_p_corrected, which allows for having tried every row (but not for having tried other values of k).",
    "caution",
)


def compare(
    cohort: Source, methods: Iterable[str] | None = None, *, all_patients: bool = False, **settings: Any
) -> Result:
    """Cluster a cohort with several methods, and each omics alone with the default method, and score them all.

    Parameters
    ----------
    cohort
        A `Cohort`, or what `omitype.read` takes.
    methods
        Names as for `--method`; all of them by default.
    all_patients
        Keep the patients who lack an omics. An omics alone then covers fewer patients than the methods do.
    settings
        As for `omitype.run`, except that `parameters` holds one mapping per method: `{"snf": {"n_rounds": 30}}`.

    Returns
    -------
    Result
        With the tables `comparison`, `comparison_agreement`, `comparison_labels` and, if a method cannot run on
        this cohort, `comparison_not_run`. docs/compare.md lists their columns.
    """
    if "method" in settings:
        raise InputError("compare takes a list of methods, such as methods=['snf', 'nemo'], not 'method'.")
    return compare_command(cohort, methods, all_patients, load_settings(**settings))


def compare_command(source: Source, methods: Iterable[str] | None, all_patients: bool, settings: Settings) -> Result:
    """Do the work of `compare`."""
    given = [methods] if isinstance(methods, str) else methods or METHODS
    names = list(dict.fromkeys(str(name).lower() for name in given))
    entrants = method_entrants(names, settings)
    with show_progress(), workers(settings.jobs, settings.scheduler):
        with step("Reading"):
            study = load_study(source, settings)
        cohort, notices = _patients(study.cohort, all_patients, settings.missing)
        preparation_for = cache(partial(_prepare, cohort, study, settings))
        with step("Preprocessing"):
            preparation = preparation_for(ViewOptions())
        data = preparation.data
        require_comparable(data)
        data.axes_only()
        k, k_facts, k_tables = _choose_k(data, settings)
        if len(data.views) > 1:
            entrants += omics_entrants(data.views, settings)
        for entrant in entrants:
            entrant.estimator.set_params(n_clusters=k)
        outcomes = fit_all(entrants, preparation_for, settings.seed)
        with step("Testing the subtypes"):
            tables = score_tables(entrants, outcomes, study, settings) | {"preprocessing": preparation.table} | k_tables
    tested = "survival_p" in tables["comparison"]
    words = [*(["--method", ",".join(names)] if methods else []), *(["--all-patients"] if all_patients else [])]
    summary = summarise(
        "compare",
        settings,
        arguments=[*(study.inputs or ["INPUT"]), *words],
        notices=[*study.notices, *notices, *preparation.notices, *([PICKING_CAUTION] if tested else [])],
        checksums=study.checksums,
        k=k,
        n_samples=len(data),
        **k_facts,
        methods=names,
        omics_alone_method=entry(DEFAULT_METHOD).title,
        parameters={each.name: each.estimator.get_params(deep=False) for each in entrants if each.omics is None},
        truth=settings.truth,
        endpoint=study.clinical.endpoints[0].title if tested and study.clinical else None,
        failed={name: outcome.reason for name, outcome in outcomes.items() if outcome.our_fault},
    )
    return Result(summary, tables, inputs=(*study.inputs, *settings.files))


def _patients(cohort: Cohort, keep_all: bool, missing: Missing) -> tuple[Cohort, list[Notice]]:
    n_all, n_complete = len(cohort.samples), int(cohort.presence.all(axis="columns").sum())
    # Every other treatment of missing data leaves each patient with every omics.
    if n_complete == n_all or missing != "mask":
        return cohort, []
    if keep_all or n_complete < MIN_COMPLETE_PATIENTS:
        message = (
            f"Only {n_complete:,} of the {n_all:,} patients have every omics. Where the rows of the comparison differ "
            "in their number of patients, their scores are not strictly comparable."
        )
        return cohort, [Notice(message, "caution")]
    message = (
        f"{n_all - n_complete:,} of {n_all:,} patients lack an omics and were left out, so that every method and "
        "each omics alone is judged on the same patients. To keep them, add --all-patients."
    )
    return cohort.complete(), [Notice(message, "caution")]


def _prepare(cohort: Cohort, study: Study, settings: Settings, default: ViewOptions) -> Preparation:
    options = {name: replace(default, **changes) for name, changes in study.view_options.items()}
    return prepare(cohort, options, default=default, missing=settings.missing, covariates=study.covariates)


def _choose_k(data: Prepared, settings: Settings) -> tuple[int, dict[str, Any], dict[str, pd.DataFrame]]:
    """k, with what the summary and the tables say about its choice."""
    if settings.k is not None:
        return settings.k, {}, {}
    evidence = weigh_k(data, settings.seed)
    if evidence.table is None:
        return evidence.k, {}, {}
    facts = {"k_chosen_automatically": True, "subtypes_supported": evidence.supported, "null_p": evidence.p}
    return evidence.k, facts, {"k_evidence": evidence.table.assign(chosen=evidence.table["k"] == evidence.k)}
