"""Recognise labels as those of an earlier fit, so that a report on them can show that fit's evidence."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from omitype.core.labels import as_groups
from omitype.core.notices import Notice
from omitype.results.output import SUMMARY, read_summary
from omitype.results.result import Result
from omitype.subtyping.subtypes import Subtyping
from omitype.workflows.settings import Settings

_SETTINGS = ("method", "k", "preset", "device", "parameters", "omics", "missing", "covariates")
_FACTS = ("method", "k_chosen_automatically", "subtypes_supported", "null_p", "parameters", "classifier_agreement")
_DESCRIPTION = ("method_description", "method_on_missing_omics", "citations")


def record_of(subtyping: Subtyping) -> dict[str, Any]:
    """What a fit keeps under "fit" in its summary."""
    return {
        "labels_sha256": _digest(subtyping.subtypes["subtype"]),
        "tables": list(subtyping.tables),
        "notices": [asdict(notice) for notice in subtyping.notices],
    }


def made(summary: dict[str, Any] | None, labels: pd.Series) -> bool:
    """Whether this is the summary of a fit that gave exactly these labels. An edited subtypes.tsv is not its."""
    return summary is not None and summary.get("fit", {}).get("labels_sha256") == _digest(labels)


def holds_fit_of(folder: Path, labels: pd.Series) -> bool:
    return made(read_summary(folder / SUMMARY), labels)


def subtyping_of(fit: Result) -> Subtyping:
    record = fit.summary["fit"]
    tables = {name: fit.tables[name] for name in record["tables"] if name in fit.tables}
    notices = tuple(Notice(**notice) for notice in record["notices"])
    return Subtyping(fit.subtypes, fit.embedding, fit.summary["subtypes_supported"], tables, notices)


def facts_of(fit: Result) -> dict[str, Any]:
    """The entries of a fit's summary that a report on it repeats."""
    return {name: fit.summary.get(name) for name in (*_FACTS, *_DESCRIPTION)} | {
        "fit_command_line": fit.summary["command_line"]
    }


def settings_of(fit: Result, report: Settings) -> Settings:
    """The report's settings with the fit's in place, and with the fit's seed unless the report was given one."""
    inherited = _SETTINGS if "seed" in report.model_fields_set else (*_SETTINGS, "seed")
    return Settings.model_validate(report.model_dump() | {name: fit.summary["settings"][name] for name in inherited})


def _digest(labels: pd.Series) -> str:
    return hashlib.sha256(json.dumps(list(as_groups(labels).items())).encode()).hexdigest()
