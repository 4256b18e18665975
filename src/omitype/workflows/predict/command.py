"""The work of `omitype predict`: classify, test, and set the discovery's figures beside the new ones."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from omitype import analysis
from omitype.analysis import Findings
from omitype.analysis.characterisation import guarded
from omitype.core.errors import InputError
from omitype.core.parallel import workers
from omitype.core.progress import show_progress, step
from omitype.model import UNCLASSIFIED, Model, Prediction, load
from omitype.model.replication import MIN_COHORT
from omitype.model.storage import MANIFEST, model_folder
from omitype.results.result import Result
from omitype.results.summary import facts_of_findings, summarise
from omitype.workflows.predict import discovery
from omitype.workflows.predict.reproducibility import MIN_PATIENTS, reproducibility
from omitype.workflows.settings import Settings, load_settings
from omitype.workflows.study import Source, Study, checksum, load_study


def predict(model: Model | Result | str | Path, cohort: Source, calibrate: bool = False, **settings: Any) -> Result:
    """Classify a second cohort and test the subtypes in it, as `omitype predict` does.

    Parameters
    ----------
    model
        A model, its folder, or a fit's result. The last two bring the discovery's survival and clinical figures.
    cohort, settings
        As for `omitype.run`.
    calibrate
        As for `Model.predict`.

    Returns
    -------
    Result
        With the table of `Model.predict` as `subtypes`. Its `save` writes the validation report.
    """
    return predict_command(model, cohort, load_settings(**settings), calibrate)


def predict_command(given: Model | Result | str | Path, source: Source, settings: Settings, calibrate: bool) -> Result:
    """Do the work of `predict`."""
    folder = model_folder(Path(given)) if isinstance(given, str | Path) else None
    model = load(folder) if folder else given.model if isinstance(given, Result) else given
    if not isinstance(model, Model):
        raise InputError("There is no model here. Give the result of a fit, its `model`, or the folder OUT/model.")
    with show_progress(), workers(settings.jobs):
        with step("Reading"):
            study = load_study(source, settings, model.features)
        with step("Classifying"):
            prediction = model.classify(study.cohort, calibrate, validate=True)
        with step("Validating"):
            earlier = given if isinstance(given, Result) else None
            if folder and study.clinical:
                earlier = discovery.result_around(folder, model)
            findings = _findings(model, prediction, study, earlier, settings)
    subtypes = prediction.subtypes
    summary = summarise(
        "predict",
        settings,
        arguments=[folder or "MODEL", *(study.inputs or ["INPUT"]), *(["--calibrate"] if calibrate else [])],
        method=model.method,
        description=model.description,
        notices=(*study.notices, *prediction.notices, *findings.notices),
        checksums=study.checksums | ({MANIFEST: checksum(folder / MANIFEST)} if folder else {}),
        k=len(model.sizes),
        n_samples=len(subtypes),
        n_classified=int((subtypes["subtype"] != UNCLASSIFIED).sum()),
        calibrated=calibrate,
        replicated=prediction.replication.replicated if prediction.replication else None,
        classifier_agreement=model.agreement,
        discovery_survival_p=_same_endpoint_p(findings),
        **facts_of_findings(findings),
    )
    return Result(summary, findings.tables, subtypes, inputs=(*study.inputs, *settings.files, *filter(None, [folder])))


def _findings(
    model: Model, prediction: Prediction, study: Study, earlier: Result | None, settings: Settings
) -> Findings:
    subtypes, seed = prediction.subtypes, settings.seed
    called = subtypes["subtype"] != UNCLASSIFIED
    labels = subtypes["subtype"][called]
    tables = {"prediction_coverage": prediction.coverage, "validation_sizes": discovery.sizes(model, subtypes)}
    if not called.all():
        reasons = subtypes[~called].groupby("reason").size().sort_values(ascending=False, kind="stable")
        tables["unclassified"] = reasons.reset_index(name="n_patients")
    if prediction.replication:
        findings = Findings(tables | {"validation_replication": prediction.replication.table})
    else:
        advice = f"Testing replication takes at least {MIN_COHORT} classified patients, and there are {len(labels)}."
        findings = Findings(tables, skipped={"replication": advice})
    if len(labels) < MIN_PATIENTS:
        advice = f"Validation needs at least {MIN_PATIENTS} classified patients, and there are {len(labels)}."
        return findings | Findings(skipped=dict.fromkeys(("reproducibility", "survival", "clinical"), advice))
    parts: dict[str, Callable[[], Findings]] = {
        "reproducibility": lambda: Findings(reproducibility(model, prediction, seed)),
        "survival": lambda: analysis.compare_survival(labels, study.clinical, seed),
        "clinical": lambda: analysis.compare_clinical(labels, study.clinical, seed),
    }
    if truth := settings.truth:
        parts["agreement"] = lambda: analysis.compare_with_truth(labels, analysis.known_subtypes(study.cohort, truth))
    for name, part in parts.items():
        findings |= guarded(name, part)
    if study.clinical is None:
        return findings
    findings |= Findings(discovery.side_by_side(findings.tables, earlier))
    if earlier is None or not earlier.tables.keys() & {"survival_groups", "clinical_tests"}:
        advice = (
            "The discovery cohort's survival and clinical figures are read from the result around the model. Keep "
            "OUT/model inside the result of `omitype run`, or add a report to a fit with `omitype report`."
        )
        findings |= Findings(skipped={"discovery": advice})
    return findings


def _same_endpoint_p(findings: Findings) -> float | None:
    """The discovery's p for the new cohort's main endpoint."""
    if findings.survival_p is None:
        return None
    p = findings.tables["validation_tests"]["p_discovery"].iloc[0]
    return None if pd.isna(p) else float(p)
