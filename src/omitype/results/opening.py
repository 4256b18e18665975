"""Open a saved result, of this or any earlier version."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pandas as pd
from pydantic import Field, TypeAdapter, ValidationError

from omitype.core.errors import InputError
from omitype.core.notices import Notice
from omitype.results.output import ADDED_REPORT, SUMMARY, read_summary
from omitype.results.output.record import own_files
from omitype.results.parts import MainFindings, Provenance, ReportRecord, TextColumns
from omitype.results.result import PARTS, Result, labels_checksum
from omitype.results.tables import EMBEDDING, read_tables
from omitype.settings.values import Settings
from omitype.subtyping.subtypes import PATIENT_FILES, SUMMARY_KEYS, Subtyping

Part = TypeVar("Part")


@dataclass(frozen=True)
class _FitRecord:
    """The `fit` of a summary: which of the tables and notices are the subtyping's own."""

    labels_sha256: str | None = None
    tables: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class _Revised:
    """Colours go into the page's styles, so nothing else may pass for one."""

    colours: dict[str, Annotated[str, Field(pattern="^#[0-9a-f]{6}$")]] | None = None


def open_result(folder: Path) -> Result:
    """Do the work of `Result.load`."""
    summary = read_summary(folder / SUMMARY)
    if summary is None or "text_columns" not in summary:
        raise InputError(f"{folder} holds no result of omitype: it has no {SUMMARY} that describes one.")
    added = read_summary(folder / ADDED_REPORT) or {}
    try:
        parts = _parts(summary)
        fit = _restore(_FitRecord, summary.get("fit", {}))
        tables = _tables(folder, added) if _restore(ReportRecord, added).describes_fit else {}
        tables |= _tables(folder, summary)
        subtyping = _take_subtyping(tables, summary, fit)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(f"The summary in {folder} is damaged ({place}: {problem['msg']}). Run it again.") from error
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"The result in {folder} is damaged ({error}). Run it again.") from error
    model = None
    if any(name.startswith("model/") for name in own_files(folder, summary)):
        from omitype.model import load

        model = load(folder / "model")
    return Result(
        **parts,
        subtyping=subtyping,
        analysis_tables=tables,
        model=model,
        labels_sha256=fit.labels_sha256,
        folder=folder,
    )


def holds_fit_of(folder: Path, labels: pd.Series) -> bool:
    """Whether a fit in this folder gave exactly these labels. Nothing but its summary is read."""
    fit = (read_summary(folder / SUMMARY) or {}).get("fit")
    return isinstance(fit, dict) and fit.get("labels_sha256") == labels_checksum(labels)


def _restore(part: type[Part], saved: Mapping[str, Any]) -> Part:
    return TypeAdapter(part).validate_python(saved)


def _parts(summary: dict[str, Any]) -> dict[str, Any]:
    """A part that only some commands have is there if its first key is."""
    if isinstance(saved := summary.get("settings"), dict):  # Another version may have had other options.
        summary = summary | {"settings": {name: saved[name] for name in saved if name in Settings.model_fields}}
    return {
        name: _restore(part, summary)
        for name, part in PARTS.items()
        if part in (Provenance, MainFindings) or fields(part)[0].name in summary
    }


def _tables(folder: Path, summary: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    return read_tables(folder, own_files(folder, summary), _restore(TextColumns, summary))


def _take_subtyping(tables: dict[str, pd.DataFrame], summary: Mapping[str, Any], fit: _FitRecord) -> Subtyping:
    """Its tables leave `tables`."""
    saved: dict[str, Any] = {"subtypes": pd.DataFrame()}
    saved |= {name: summary[key] for name, key in SUMMARY_KEYS.items() if key in summary}
    for name, file in PATIENT_FILES.items():
        if Path(file).stem in tables:
            saved[name] = tables.pop(Path(file).stem).set_index("sample")
    if EMBEDDING in tables:
        saved["embedding"] = tables.pop(EMBEDDING).set_index("sample").rename(columns=int).astype("float32")
    own = {name: tables.pop(name) for name in fit.tables if name in tables}
    tables.pop("subtype_colours", None)
    return Subtyping(**saved | vars(_restore(_Revised, summary)), tables=own, notices=fit.notices)
