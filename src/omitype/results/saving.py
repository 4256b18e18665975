"""Write a result's files."""

import logging
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from omitype.analysis.topics import Page
from omitype.core.formulas import write_tsv
from omitype.core.parallel import workers
from omitype.core.progress import show_progress
from omitype.results.output import Destination
from omitype.results.result import Result
from omitype.results.tables import EMBEDDING, text_columns
from omitype.subtyping.subtypes import PATIENT_FILES

_PAGES: dict[str, Page] = {"compare": "comparison", "predict": "validation"}

logger = logging.getLogger(__name__)


def save(result: Result, folder: str | Path | Destination, overwrite: bool) -> Result:
    """Do the work of `Result.save`."""
    command, settings = result.provenance.command, result.provenance.settings
    destination = folder if isinstance(folder, Destination) else Destination(folder, command, overwrite, result.inputs)
    evidence = _evidence(result)
    result = replace(result, layout=text_columns(result.report_tables | evidence))
    summary = dict(result.summary)
    with destination.staged(summary) as stage:
        for file in PATIENT_FILES.values():
            if file in destination.writes and (table := result.report_tables.get(Path(file).stem)) is not None:
                write_tsv(stage / file, table, "%.6g")
        if result.model is not None:
            result.model.save(stage / "model")
            (stage / "evidence").mkdir()
            for name, table in evidence.items():
                write_tsv(stage / "evidence" / f"{name}.tsv", table)
                if f"{name}.tsv" in destination.writes:
                    write_tsv(stage / f"{name}.tsv", table)
        if "report.html" in destination.writes and (failures := _write_report(result, stage)):
            failed = result.findings.failed | {"report": " ".join(failures)}
            result = replace(result, findings=replace(result.findings, failed=failed))
            summary.update(result.summary)
            logger.warning("The report in %s is incomplete.", destination.folder)
    # Any other command leaves the folder's checkpoint to the interrupted fit that it belongs to.
    resumable = (
        command in ("fit", "run", "demo") and settings.preset == "paper" and "checkpoint" not in settings.parameters
    )
    if isinstance(folder, Destination) and resumable:
        with suppress(OSError):
            destination.checkpoint.unlink()
    return result


def page_of(result: Result) -> Page:
    """The kind of report that a result has."""
    return _PAGES.get(result.provenance.command, "subtypes")


def _evidence(result: Result) -> dict[str, pd.DataFrame]:
    """What a later report needs from the fit and cannot compute from the labels."""
    tables = dict(result.subtyping.tables) if result.labels_sha256 else {}
    if result.embedding is not None:
        numbered = result.embedding.set_axis([str(axis) for axis in range(result.embedding.shape[1])], axis="columns")
        tables[EMBEDDING] = numbered.rename_axis("sample").reset_index()
    return tables


def _write_report(result: Result, stage: Path) -> list[str]:
    """Whatever goes wrong here, short of a disk that cannot be written, must not cost the user the fit."""
    try:
        from omitype.report import write_report

        with show_progress(), workers(result.provenance.settings.jobs):
            return write_report(stage, result.report_tables, result.summary, page_of(result))
    except OSError:
        raise
    except Exception as error:
        logger.debug("The report failed", exc_info=True)
        for part in ("tables", "figures"):
            shutil.rmtree(stage / part, ignore_errors=True)
        return [f"The report could not be written: {error!r}"]
