"""The work of `omitype predict`: classify, test, and set the discovery's figures beside the new ones."""

from pathlib import Path
from typing import Any

import pandas as pd

from omitype.analysis import Findings
from omitype.analysis.characterisation import validate_subtypes
from omitype.analysis.context import Context, Validation
from omitype.core.errors import InputError, OmitypeError
from omitype.core.parallel import workers
from omitype.core.progress import show_progress, step
from omitype.model import UNCLASSIFIED, Model, load
from omitype.model.storage import MANIFEST, model_folder
from omitype.results.result import Result
from omitype.results.summary import facts_of_findings, summarise
from omitype.subtyping.subtypes import Subtyping
from omitype.workflows.settings import Settings, load_settings
from omitype.workflows.study import Source, checksum, load_study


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
                earlier = _result_around(folder, model)
            validation = Validation(model, prediction, earlier.tables if earlier else {}, _main_test(earlier))
            calls = Subtyping(prediction.subtypes)
            findings = validate_subtypes(Context(study.cohort, calls, study.clinical, settings, validation=validation))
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


def _result_around(path: Path, model: Model) -> Result | None:
    """The fit that the model at this path belongs to, if it is still there."""
    folder = model_folder(path).resolve()
    try:
        result = Result.load(folder.parent)
    except OmitypeError:
        return None
    same = folder.name == "model" and result.model is not None and "subtype" in result.subtypes
    return result if same and result.subtypes["subtype"].value_counts().to_dict() == model.sizes else None


def _main_test(result: Result | None) -> dict[str, Any] | None:
    """A fit without a report has this one survival test, in its summary."""
    test = {key: result.summary.get(f"survival_{key}") for key in ("endpoint", "p", "p_is_bound") if result}
    return test if test.get("endpoint") else None


def _same_endpoint_p(findings: Findings) -> float | None:
    """The discovery's p for the new cohort's main endpoint."""
    if findings.survival_p is None:
        return None
    p = findings.tables["validation_tests"]["p_discovery"].iloc[0]
    return None if pd.isna(p) else float(p)
