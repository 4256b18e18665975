"""The parts joined: `fit`, `characterise`, and `run`, which does both."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from omitype import analysis, io
from omitype.analysis.characterisation import describe_subtypes
from omitype.analysis.context import Context
from omitype.analysis.survival import logrank_permutation
from omitype.core.errors import InputError, OmitypeError
from omitype.core.labels import as_groups
from omitype.core.notices import Notice
from omitype.core.parallel import workers
from omitype.core.progress import show_progress, step
from omitype.methods.registry import entry
from omitype.results import earlier_fit
from omitype.results.result import Result
from omitype.results.summary import facts_of_findings, summarise
from omitype.subtyping.subtypes import Subtyping
from omitype.workflows.settings import Settings, load_settings
from omitype.workflows.study import Source, Study, checksum, load_study

if TYPE_CHECKING:
    from omitype.subtyping.fitting import Fit

Labels: TypeAlias = Result | pd.Series | pd.DataFrame | str | Path

logger = logging.getLogger(__name__)


def run(cohort: Source, **settings: Any) -> Result:
    """Find subtypes, and describe them by survival, clinical variables, markers and pathways.

    Parameters
    ----------
    cohort
        A `Cohort`, or what `omitype.read` takes: a folder, a file, a list of them, or a MuData.
    settings
        Any of docs/reference/settings.md, such as `method="mocss", k=4`, and `config`, a TOML file of them.
    """
    return fit_command("run", cohort, load_settings(**settings))


def fit(cohort: Source, **settings: Any) -> Result:
    """Find subtypes, their evidence and a model, and test their survival. Takes the same arguments as `run`."""
    return fit_command("fit", cohort, load_settings(**settings))


def characterise(cohort: Source, subtypes: Labels, **settings: Any) -> Result:
    """Describe any labelling of a cohort, as `omitype report` does.

    Parameters
    ----------
    subtypes
        Labels indexed by sample ID, a file of them, or a fit's result, whose evidence is then included.
    cohort, settings
        As for `run`.
    """
    return report_command(cohort, subtypes, load_settings(**settings))


def fit_command(command: str, source: Source, settings: Settings, checkpoint: Path | None = None) -> Result:
    """Do the work of `fit`, `run` or `demo`. A paper preset resumes from `checkpoint`, and keeps its state there."""
    with _working_on(source, settings) as study:
        with step("Finding subtypes"):
            found = _find_subtypes(study, settings, checkpoint)
        with step("Training the classifier"):
            from omitype.model import train

            model = train(study.cohort, found.preparation, found.subtyping, method=settings.method, seed=settings.seed)
            model = replace(model, description=found.estimator.describe())
            subtyping = replace(found.subtyping, notices=(*found.subtyping.notices, *model.notices))
            if settings.signature or settings.signature_omics:
                subtyping = _with_signature(subtyping, study, found, settings)
        describe = _test_survival if command == "fit" else _describe
        try:
            findings = describe(study, subtyping, settings)
        except Exception as error:  # The fit may have taken hours, and stands without its description.
            logger.debug("The analysis failed", exc_info=True)
            findings = analysis.Findings(failed={"analysis": repr(error)})
    parameters = found.estimator.get_params(deep=False)
    summary = summarise(
        command,
        settings,
        arguments=() if command == "demo" else study.inputs or ["INPUT"],
        method=settings.method,
        description=model.description,
        k=found.k,
        k_chosen_automatically=settings.k is None and found.null_p is not None,
        n_samples=len(subtyping.subtypes),
        subtypes_supported=subtyping.supported,
        null_p=found.null_p,
        classifier_agreement=model.agreement,
        parameters={name: value for name, value in parameters.items() if name != "checkpoint"},
        checksums=study.checksums,
        **_facts(study, subtyping, findings, settings),
        fit=earlier_fit.record_of(subtyping),
    )
    tables = {**subtyping.tables, **findings.tables}
    return Result(summary, tables, subtyping.subtypes, model, subtyping.embedding, (*study.inputs, *settings.files))


def report_command(source: Source, subtypes: Labels, settings: Settings, out: Path | None = None) -> Result:
    """Do the work of `report`. Labels that are those of a fit in `out`, or in their own folder, bring its evidence."""
    files = [Path(subtypes).expanduser()] if isinstance(subtypes, str | Path) else []
    with _working_on(source, settings) as study:
        given, notices = _labels(subtypes, study, settings)
        labels = given[given.index.isin(study.cohort.samples)]
        nearby = [*([out] if out else []), *(file.parent for file in files)]
        folders = [folder for folder in nearby if earlier_fit.holds_fit_of(folder, labels)]
        subtyping, facts, used = Subtyping(given.to_frame()), {}, settings
        earlier = subtypes if isinstance(subtypes, Result) and earlier_fit.made(subtypes.summary, labels) else None
        try:
            earlier = earlier or (Result.load(folders[0]) if folders else None)
        except InputError as error:
            notices += (Notice(f"The evidence of the fit that gave these labels is left out. {error}", "caution"),)
        if earlier is not None:
            subtyping, facts = earlier_fit.subtyping_of(earlier), earlier_fit.facts_of(earlier)
            facts["fit_software"] = earlier.summary.get("fit_software") or {
                name: earlier.summary[name] for name in ("versions", "seed")
            }
            used = earlier_fit.settings_of(earlier, settings)
        findings = analysis.Findings(notices=notices) | _describe(study, subtyping, used)
    summary = summarise(
        "report",
        settings,
        arguments=[*(study.inputs or ["INPUT"]), "--subtypes", *(map(str, files) if files else ["FILE"])],
        k=labels.nunique(),
        n_samples=len(labels),
        checksums=study.checksums | {file.name: checksum(file) for file in files},
        **_facts(study, subtyping, findings, used),
        **facts,
        describes_fit=out in folders,
    ) | {"settings": used.model_dump(mode="json"), "seed": used.seed}
    tables = {**subtyping.tables, **findings.tables}
    inputs: list[str | Path] = [*study.inputs, *settings.files, *files]
    return Result(summary, tables, subtyping.subtypes.loc[labels.index], None, subtyping.embedding, inputs)


@contextmanager
def _working_on(source: Source, settings: Settings) -> Iterator[Study]:
    with show_progress(), workers(settings.jobs, settings.scheduler):
        with step("Reading"):
            study = load_study(source, settings)
        yield study


def _find_subtypes(study: Study, settings: Settings, checkpoint: Path | None) -> "Fit":
    from omitype.subtyping.fitting import find_subtypes

    resumes = checkpoint and settings.preset == "paper" and entry(settings.method).takes("checkpoint")
    return find_subtypes(
        study.cohort.views,
        method=settings.method,
        k=settings.k,
        seed=settings.seed,
        preset=settings.preset,
        device=settings.device,
        parameters=({"checkpoint": checkpoint} if resumes else {}) | settings.parameters,
        view_options=study.view_options,
        missing=settings.missing,
        covariates=study.covariates,
    )


def _with_signature(subtyping: Subtyping, study: Study, found: "Fit", settings: Settings) -> Subtyping:
    from omitype.model import find_signature

    try:
        tables = find_signature(study.cohort, found.preparation, subtyping, settings.signature_omics, settings.seed)
    except OmitypeError as error:
        return replace(subtyping, notices=(*subtyping.notices, Notice(f"There is no signature. {error}", "caution")))
    return replace(subtyping, tables={**subtyping.tables, **tables})


def _labels(subtypes: Labels, study: Study, settings: Settings) -> tuple[pd.Series, tuple[Notice, ...]]:
    from omitype.model import UNCLASSIFIED

    labels = subtypes.subtypes if isinstance(subtypes, Result) else subtypes
    notices: list[Notice] = []
    if isinstance(labels, str | Path):
        labels, notices = io.read_labels(labels, study.cohort.samples, sample_map=settings.sample_map)
    if isinstance(labels, pd.DataFrame) and "subtype" in labels:
        labels = (labels.set_index("sample") if "sample" in labels else labels)["subtype"]
    if not isinstance(labels, pd.Series):
        raise InputError(
            "Give the subtypes as a Series indexed by sample ID, a table with a 'subtype' column or a file."
        )
    groups = as_groups(labels).astype(object)
    declined = groups.str.casefold() == UNCLASSIFIED
    if declined.all():
        raise InputError(f"No patient has a subtype: every label is empty or '{UNCLASSIFIED}'. Check the labels.")
    if declined.any():
        notices.append(
            Notice(f"{declined.sum():,} patients are {UNCLASSIFIED}, which is no subtype, and are left out.")
        )
    return groups[~declined], tuple(notices)


def _describe(study: Study, subtyping: Subtyping, settings: Settings) -> analysis.Findings:
    return describe_subtypes(Context(study.cohort, subtyping, study.clinical, settings, study.gene_sets))


def _test_survival(study: Study, subtyping: Subtyping, settings: Settings) -> analysis.Findings:
    """The main endpoint's log-rank test alone, with the same p as a report finds."""
    if study.clinical is None or not study.clinical.endpoints:
        return analysis.Findings()
    test = logrank_permutation(study.clinical.endpoints[0], subtyping.subtypes["subtype"], settings.seed)
    if pd.isna(test.p):
        return analysis.Findings()
    row = {"endpoint": study.clinical.endpoints[0].name, "title": study.clinical.endpoints[0].title}
    return analysis.Findings({"survival_tests": pd.DataFrame([row | test._asdict()])}, survival_p=float(test.p))


def _facts(study: Study, subtyping: Subtyping, findings: analysis.Findings, settings: Settings) -> dict[str, Any]:
    """Groups that follow a batch may be no subtypes at all, so that caution comes before every other."""
    labels = subtyping.subtypes["subtype"]
    batches = analysis.followed_batches(
        labels[labels.index.isin(study.cohort.samples)], study.cohort.clinical, settings.seed
    )
    first = [analysis.batch_notice(column, effect, settings.covariates) for column, effect in batches.items()]
    notices = (*first, *study.notices, *subtyping.notices, *findings.notices)
    return {"notices": notices, "follows_batches": list(batches), **facts_of_findings(findings)}
